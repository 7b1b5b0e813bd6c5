#include "core/commands/diagnose/digest.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <set>
#include <utility>

#include "core/base/strings.hpp"
#include "core/device/amount.hpp"

namespace rooftile {
namespace {

constexpr std::int64_t kDigestVersion = 1;

// These keep a link to a few kilobytes once it is compressed.
constexpr std::size_t kMostKernels = 12;
constexpr std::size_t kMostChanges = 8;
constexpr std::size_t kMostParts = 4;
constexpr std::size_t kMostMembers = 3;
constexpr std::size_t kMostNameBytes = 12'000;

constexpr std::array<std::pair<std::string_view, std::int64_t AttentionCall::*>, 7> kAttentionSizes{{
    {"batch", &AttentionCall::batch},
    {"q_len", &AttentionCall::q_len},
    {"kv_len", &AttentionCall::kv_len},
    {"heads", &AttentionCall::heads},
    {"kv_heads", &AttentionCall::kv_heads},
    {"head_dim", &AttentionCall::head_dim},
    {"v_head_dim", &AttentionCall::v_head_dim},
}};

template <class T>
void put(Json& json, std::string_view key, const std::optional<T>& value) {
  if (value) json[key] = *value;
}

template <class Enum, class T>
Json by_name(const EnumArray<Enum, T>& values) {
  Json json = Json::object();
  for (const Enum key : all_of<Enum>()) {
    if (values[key] != T{}) put(json, name_of(key), std::optional<double>(values[key]));
  }
  return json;
}

// The model's own prediction goes with it, since the config does not.
Json digest_match_json(const RunKernel& kernel) {
  const LayerMatch& match = *kernel.match;
  Json json{{"operation", match.operation},
            {"helps", match.helps},
            {"in_prefill", match.in_prefill},
            {"experts", match.experts},
            {"exchanged_bytes", match.exchanged_bytes},
            {"doubt", name_of(match.doubt)}};
  if (match.work) json["work"] = {{"operations", match.work->operations}, {"bytes", match.work->bytes}};
  if (const auto& time = kernel.predicted) {
    json["predicted"] = {{"seconds", time->seconds},
                         {"low_s", time->low_s},
                         {"high_s", time->high_s},
                         {"limiter", name_of(time->limiter)},
                         {"evidence", name_of(time->evidence)}};
  }
  return json;
}

Json digest_kernel_json(const RunKernel& kernel) {
  const auto side = [](const std::array<std::int64_t, 3>& sides) {
    return Json{{"x", sides[0]}, {"y", sides[1]}, {"z", sides[2]}};
  };
  Json json{{"name", kernel.name},
            {"gpu", kernel.gpu},
            {"profiler", name_of(kernel.profiler)},
            {"calls", kernel.calls},
            {"sampled_calls", kernel.sampled_calls},
            {"grid", side(kernel.geometry.grid)},
            {"block", side(kernel.geometry.block)},
            {"metrics", by_name(kernel.counters.metrics)},
            {"block_limits", by_name(kernel.counters.block_limits)},
            {"failed", kernel.counters.failed}};
  put(json, "total_s", kernel.total_s);
  put(json, "gaps_s", kernel.gaps_s);
  put(json, "printed_share", kernel.printed_share);
  put(json, "registers", kernel.resources.registers);
  put(json, "shared_bytes", kernel.resources.shared_bytes);
  put(json, "spill_bytes", kernel.resources.spill_bytes);
  if (kernel.counters.printed) json["printed"] = name_of(*kernel.counters.printed);
  if (const auto& gemm = kernel.gemm) {
    Json& shape = json["gemm"] = {{"m", gemm->m},
                                  {"n", gemm->n},
                                  {"k", gemm->k},
                                  {"batch", gemm->batch},
                                  {"a_k_major", gemm->a_k_major},
                                  {"b_k_major", gemm->b_k_major}};
    if (gemm->dtype) shape["dtype"] = name_of(*gemm->dtype);
    if (gemm->b_dtype) shape["b_dtype"] = name_of(*gemm->b_dtype);
    if (gemm->scales.name != Scales::none) shape["scales"] = name_of(gemm->scales.name);
    if (gemm->out_dtype) shape["out_dtype"] = name_of(*gemm->out_dtype);
  }
  if (const auto& call = kernel.attention) {
    Json& shape = json["attention"];
    for (const auto& [key, size] : kAttentionSizes) shape[key] = *call.*size;
    shape["window"] = call->window;
    put(shape, "causal", call->causal);
    if (call->dtype) shape["dtype"] = name_of(*call->dtype);
  }
  if (kernel.match) json["match"] = digest_match_json(kernel);
  if (kernel.graph_calls > 0) json["graph_calls"] = kernel.graph_calls;
  if (kernel.unfused_s > 0) json["unfused_s"] = kernel.unfused_s;
  return json;
}

Json digest_gpu_json(const RunGpu& gpu, const KernelTally& omitted) {
  const CapturedGpu& captured = gpu.captured;
  Json json{{"key", captured.key},
            {"name", captured.name},
            {"arch", captured.arch},
            {"span_s", gpu.span_s},
            {"gaps_s", gpu.gaps_s},
            {"pauses_s", gpu.pauses_s},
            {"unlisted_s", gpu.unlisted_s},
            {"other_kernels", omitted.kernels},
            {"other_calls", std::min(omitted.calls, kMostRunCount)},
            {"other_short_calls", std::min(omitted.short_calls, kMostRunCount)},
            {"other_seconds", by_name(omitted.seconds)},
            {"other_launches", by_name(omitted.launches)},
            {"other_kind_seconds", by_name(omitted.kind_seconds)},
            {"other_kind_launches", by_name(omitted.kind_launches)},
            {"other_unfused_s", omitted.unfused_s},
            {"pauses", gpu.pauses},
            {"graph_calls", gpu.graph_calls}};
  if (const auto& steps = gpu.steps) {
    json["steps"] = {{"source", name_of(steps->source)},
                     {"count", steps->count},
                     {"busy_s", steps->busy_s},
                     {"gaps_s", steps->gaps_s},
                     {"host_s", steps->host_s}};
  }
  if (captured.vendor) json["vendor"] = name_of(*captured.vendor);
  put(json, "sms", captured.sms);
  put(json, "dram_bytes", captured.dram_bytes);
  put(json, "measured_dram_bytes_per_s", captured.measured_dram_bytes_per_s);
  return json;
}

Json run_json(const Diagnosis& diagnosis, const std::set<std::size_t>& kept) {
  std::vector<KernelTally> omitted;
  omitted.reserve(diagnosis.gpus.size());
  for (const GpuDiagnosis& gpu : diagnosis.gpus) omitted.push_back(gpu.run.omitted);
  Json kernels = Json::array();
  for (std::size_t i = 0; i < diagnosis.kernels.size(); ++i) {
    const KernelDiagnosis& kernel = diagnosis.kernels[i];
    if (!kept.contains(i)) {
      add_to_tally(omitted[kernel.all.gpu], kernel, diagnosis.thresholds);
      continue;
    }
    for (std::size_t part = 0; part < kernel.parts.size(); ++part) {
      if (part < kMostParts) {
        kernels.push_back(digest_kernel_json(kernel.parts[part]));
        continue;
      }
      const KernelDiagnosis rest{
          .all = kernel.parts[part], .parts = {kernel.parts[part]}, .findings = kernel.findings};
      add_to_tally(omitted[kernel.all.gpu], rest, diagnosis.thresholds);
      --omitted[kernel.all.gpu].kernels;
    }
  }
  Json gpus = Json::array();
  for (std::size_t i = 0; i < omitted.size(); ++i)
    gpus.push_back(digest_gpu_json(diagnosis.gpus[i].run, omitted[i]));
  return {{"formats", diagnosis.formats},
          {"warnings", diagnosis.warnings.size()},
          {"gpus", std::move(gpus)},
          {"kernels", std::move(kernels)}};
}

std::optional<double> real(JsonFields& fields, std::string_view key) {
  if (!fields.has(key)) return std::nullopt;
  return std::clamp(fields.number(key), 0.0, kMostAmount);
}

std::optional<std::int64_t> whole(JsonFields& fields, std::string_view key) {
  return fields.has(key) ? std::optional(std::min(fields.count(key), kMostRunCount)) : std::nullopt;
}

template <NamedEnum Enum>
std::optional<Enum> named(JsonFields& fields, std::string_view key) {
  return fields.has(key) ? std::optional(fields.name<Enum>(key)) : std::nullopt;
}

template <class Enum, class T>
void read_by_name(JsonFields fields, EnumArray<Enum, T>& values) {
  for (const Enum key : all_of<Enum>()) {
    if (fields.has(name_of(key))) values[key] = real(fields, name_of(key)).value_or(0);
  }
}

GemmCall read_gemm(JsonFields fields) {
  const auto size = [&](std::string_view key) {
    return std::clamp<std::int64_t>(fields.count(key), 1, kMaxDimension);
  };
  return {.m = size("m"),
          .n = size("n"),
          .k = size("k"),
          .batch = size("batch"),
          .dtype = named<DType>(fields, "dtype"),
          .b_dtype = named<DType>(fields, "b_dtype"),
          .scales = {.name = named<Scales>(fields, "scales").value_or(Scales::none)},
          .out_dtype = named<DType>(fields, "out_dtype"),
          .a_k_major = fields.flag("a_k_major"),
          .b_k_major = fields.flag("b_k_major")};
}

AttentionCall read_attention(JsonFields fields) {
  AttentionCall call{.window = whole(fields, "window").value_or(0), .dtype = named<DType>(fields, "dtype")};
  for (const auto& [key, size] : kAttentionSizes)
    call.*size = std::clamp<std::int64_t>(fields.count(key), 1, kMaxDimension);
  if (fields.has("causal")) call.causal = fields.flag("causal");
  return call;
}

StepSummary read_steps(JsonFields fields) {
  return {.source = fields.name<StepSource>("source"),
          .count = std::max<std::int64_t>(whole(fields, "count").value_or(1), 1),
          .busy_s = real(fields, "busy_s").value_or(0),
          .gaps_s = real(fields, "gaps_s").value_or(0),
          .host_s = real(fields, "host_s").value_or(0)};
}

void read_match(JsonFields fields, RunKernel& kernel) {
  kernel.match = {.operation = fields.optional_text("operation"),
                  .helps = fields.flag("helps"),
                  .experts = whole(fields, "experts").value_or(0),
                  .exchanged_bytes = whole(fields, "exchanged_bytes").value_or(0),
                  .doubt = fields.name<MatchDoubt>("doubt"),
                  .in_prefill = fields.flag("in_prefill")};
  // It stands in sentences, so it holds no mark of their own.
  constexpr std::size_t kLongestOperation = 64;
  std::string& name = kernel.match->operation;
  std::erase_if(name,
                [](char letter) { return !is_letter_or_digit(letter) && !contains("._- ", {&letter, 1}); });
  name.resize(std::min(name.size(), kLongestOperation));
  if (kernel.match->experts > 0) kernel.type = {KernelJob::expert_gemm, classify_kernel(kernel.name).source};
  if (fields.has("work")) {
    JsonFields work = fields.object("work");
    kernel.match->work = {real(work, "operations").value_or(0), real(work, "bytes").value_or(0)};
  }
  if (!fields.has("predicted")) return;
  JsonFields time = fields.object("predicted");
  kernel.predicted = {real(time, "seconds").value_or(0), real(time, "low_s").value_or(0),
                      real(time, "high_s").value_or(0), time.name<Limiter>("limiter"),
                      time.name<Evidence>("evidence")};
}

RunKernel read_digest_kernel(JsonFields& fields, std::size_t gpus) {
  const auto sides = [&](std::string_view key) {
    JsonFields object = fields.object(key);
    return std::array{object.count("x"), object.count("y"), object.count("z")};
  };
  RunKernel kernel;
  kernel.name = fields.optional_text("name");
  const std::int64_t gpu = fields.count("gpu");
  if (std::cmp_greater_equal(gpu, gpus)) fields.complain("gpu", "is not one of the summary's GPUs.");
  kernel.gpu = static_cast<std::size_t>(gpu);
  kernel.profiler = fields.name<Profiler>("profiler");
  kernel.calls = whole(fields, "calls").value_or(1);
  kernel.sampled_calls = whole(fields, "sampled_calls").value_or(0);
  kernel.geometry = {.grid = sides("grid"), .block = sides("block")};
  kernel.resources = {.registers = whole(fields, "registers"),
                      .shared_bytes = whole(fields, "shared_bytes"),
                      .spill_bytes = whole(fields, "spill_bytes")};
  read_by_name(fields.object("metrics"), kernel.counters.metrics);
  read_by_name(fields.object("block_limits"), kernel.counters.block_limits);
  kernel.counters.failed = fields.flag("failed");
  kernel.counters.printed = named<PrintedVerdict>(fields, "printed");
  kernel.total_s = real(fields, "total_s");
  kernel.gaps_s = real(fields, "gaps_s");
  kernel.printed_share = real(fields, "printed_share");
  if (fields.has("gemm")) kernel.gemm = read_gemm(fields.object("gemm"));
  if (fields.has("attention")) kernel.attention = read_attention(fields.object("attention"));
  if (fields.has("match")) read_match(fields.object("match"), kernel);
  kernel.graph_calls = std::min(whole(fields, "graph_calls").value_or(0), kernel.calls);
  kernel.unfused_s = real(fields, "unfused_s").value_or(0);
  return kernel;
}

RunGpu read_gpu(JsonFields& fields) {
  RunGpu gpu{.captured = {.key = fields.optional_text("key"),
                          .name = fields.optional_text("name"),
                          .arch = fields.optional_text("arch"),
                          .vendor = named<Vendor>(fields, "vendor"),
                          .sms = whole(fields, "sms"),
                          .dram_bytes = real(fields, "dram_bytes")},
             .span_s = real(fields, "span_s").value_or(0),
             .gaps_s = real(fields, "gaps_s").value_or(0),
             .pauses_s = real(fields, "pauses_s").value_or(0),
             .unlisted_s = real(fields, "unlisted_s").value_or(0),
             .omitted = {.kernels = whole(fields, "other_kernels").value_or(0),
                         .calls = whole(fields, "other_calls").value_or(0),
                         .short_calls = whole(fields, "other_short_calls").value_or(0)}};
  if (const auto ceiling = real(fields, "measured_dram_bytes_per_s"); ceiling > 0) {
    gpu.captured.measured_dram_bytes_per_s = ceiling;
  }
  read_by_name(fields.object("other_seconds"), gpu.omitted.seconds);
  read_by_name(fields.object("other_launches"), gpu.omitted.launches);
  if (fields.has("other_kind_seconds")) {
    read_by_name(fields.object("other_kind_seconds"), gpu.omitted.kind_seconds);
    read_by_name(fields.object("other_kind_launches"), gpu.omitted.kind_launches);
  }
  gpu.omitted.unfused_s = real(fields, "other_unfused_s").value_or(0);
  gpu.pauses = whole(fields, "pauses").value_or(0);
  gpu.graph_calls = whole(fields, "graph_calls").value_or(0);
  if (fields.has("steps")) gpu.steps = read_steps(fields.object("steps"));
  return gpu;
}

ProfiledRun read_digest_run(JsonFields fields) {
  ProfiledRun run{.formats = fields.texts("formats")};
  for (JsonFields& gpu : fields.objects("gpus")) run.gpus.push_back(read_gpu(gpu));
  for (JsonFields& kernel : fields.objects("kernels"))
    run.kernels.push_back(read_digest_kernel(kernel, run.gpus.size()));
  if (const std::int64_t warnings = whole(fields, "warnings").value_or(0); warnings > 0) {
    run.warnings.push_back(fmt::format("Reading the original files gave {}, which a summary does not carry.",
                                       count_of(warnings, "warning")));
  }
  return run;
}

}  // namespace

std::string digest_json(const DiagnosisReport& report) {
  const Diagnosis& diagnosis = report.diagnosis;
  std::set<std::size_t> kept;
  std::size_t name_bytes = 0;
  for (std::size_t i = 0; i < std::min(kMostKernels, diagnosis.kernels.size()) && name_bytes < kMostNameBytes;
       ++i) {
    kept.insert(i);
    name_bytes +=
        diagnosis.kernels[i].all.name.size() * std::min(diagnosis.kernels[i].parts.size(), kMostParts);
  }
  Json json{{"version", kDigestVersion}};
  if (report.comparison && report.baseline) {
    // A kernel goes in whole, on both sides, or its change would not be the true one.
    const auto is_small = [](const std::optional<KernelSide>& side) {
      return !side || side->members.size() <= kMostMembers;
    };
    const auto is_kept = [&](std::size_t member) { return kept.contains(member); };
    std::set<std::size_t> kept_before;
    std::size_t place = 0;
    for (const KernelChange& change : report.comparison->changes) {
      const bool notable = place++ < kMostChanges && is_small(change.before) && is_small(change.after);
      if (!notable && !(change.after && std::ranges::any_of(change.after->members, is_kept))) continue;
      if (change.before) kept_before.insert(change.before->members.begin(), change.before->members.end());
      if (change.after) kept.insert(change.after->members.begin(), change.after->members.end());
    }
    json["baseline"] = run_json(*report.baseline, kept_before);
  }
  json["run"] = run_json(diagnosis, kept);
  return dump_json(json, JsonLayout::compact);
}

void read_digest(JsonFields digest, DiagnoseQuery& query) {
  if (digest.count("version") > kDigestVersion) {
    digest.complain("version", "is from a newer Rooftile. Open the link with that one.");
  }
  query.run = read_digest_run(digest.object("run"));
  if (digest.has("baseline")) query.baseline_run = read_digest_run(digest.object("baseline"));
}

}  // namespace rooftile
