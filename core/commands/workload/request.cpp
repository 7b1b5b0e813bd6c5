#include "core/commands/workload/request.hpp"

#include <fmt/format.h>

#include <set>
#include <utility>

#include "core/base/escapes.hpp"
#include "core/base/strings.hpp"
#include "core/ops/engines.hpp"
#include "core/ops/moe/args.hpp"

namespace rooftile {
namespace {

constexpr std::int64_t kMaxTensorParallel = 4096;

Result<Tokens> parse_passes(const FieldText& typed) {
  auto tokens = parse_tokens(typed);
  if (!tokens || std::set(tokens->begin(), tokens->end()).size() <= kMaxTokenCounts) return tokens;
  return fail(ErrorCode::limit_exceeded, typed.name,
              fmt::format("The token counts are over the limit of {}. Keep those that you run most.",
                          kMaxTokenCounts));
}

// "1024,512", or "8x1024" for eight of that length.
Result<Tokens> parse_prompts(const FieldText& typed) {
  Tokens lengths;
  std::int64_t tokens = 0;
  for (const std::string_view word : words_of(typed.text, ", ;\t\r\n")) {
    const std::size_t times = word.find('x');
    const bool repeats = times != std::string_view::npos;
    const auto count = parse_integer(repeats ? word.substr(0, times) : "1", typed.name);
    const std::string_view last = repeats ? word.substr(times + 1) : word;
    const auto length = parse_integer(last, typed.name);
    // A leading zero betrays a thousands separator: "1,024".
    if (!count || !length || last.starts_with('0') || *count < 1 || *length < 1 || *length > kMaxContext) {
      return fail(
          ErrorCode::bad_input, typed.name,
          fmt::format("prompts has {}. List lengths from 1 to {} without separators of thousands, such as "
                      "2048,512, or write 8x1024 for eight of one length.",
                      quote(word), with_commas(kMaxContext)));
    }
    if (*count > kMaxSequences - std::ssize(lengths) || tokens + (*count * *length) > kMaxDimension) {
      return fail(
          ErrorCode::limit_exceeded, typed.name,
          fmt::format("The prompts are over the limit of {}, with {} tokens in all. Give one batch's.",
                      with_commas(kMaxSequences), with_commas(kMaxDimension)));
    }
    tokens += *count * *length;
    lengths.insert(lengths.end(), static_cast<std::size_t>(*count), *length);
  }
  if (lengths.empty())
    return fail(ErrorCode::bad_input, typed.name, "prompts lists no length. Give some, such as 2048,512.");
  return lengths;
}

Result<DType> parse_cache_type(const FieldText& typed) {
  const auto type = parse_dtype(typed.text);
  if (type && (*type == DType::bf16 || *type == DType::fp16 || *type == DType::fp8)) return *type;
  return fail(ErrorCode::bad_input, typed.name,
              fmt::format("kv_dtype is {}. Use bf16, fp16 or fp8.", quote(typed.text)));
}

}  // namespace

FieldValue gpus_value(Arg<std::int64_t>& arg) { return integer_value(arg, 1, kMaxTensorParallel); }
FieldValue prompts_value(Arg<Tokens>& arg) { return tokens_value(arg, parse_prompts); }
FieldValue cache_type_value(Arg<DType>& arg) { return parsed_value(arg, parse_cache_type); }

void ModelArgs::add_fields(FieldTable& table) {
  table.group = "A model's config.json";
  table.add("tokens", tokens_value(tokens, parse_passes), "LIST",
            "Tokens of each forward pass: 1,64,2048 (default), or 1..4096, which doubles");
  table.add("tp", gpus_value(tp), "N", "Tensor-parallel size (default 1)");
}

void BatchArgs::add_fields(FieldTable& table) {
  table.add("prompts", prompts_value(prompts), "LIST",
            "The lengths of a batch's prompts, as in 2048,512 or 8x1024 (default 16x1024)");
  table.add("output_tokens", integer_value(output_tokens, 1, kMaxContext), "N",
            "Tokens that each sequence generates; decode is their median step (default 256)");
  table.add("batch", integer_value(batch, 1, kMaxSequences), "N",
            "Sequences that decode together (default: one for each prompt)");
  table.add("context", integer_value(context, 1, kMaxContext), "N",
            "Tokens that each sequence holds in decode (default: its prompt and half its output)");
  table.add("kv_dtype", cache_type_value(kv_dtype), "TYPE",
            "Type of the KV cache: bf16, fp16 or fp8 (default: the checkpoint's)");
}

void ExpertArgs::add_fields(FieldTable& table) {
  table.add("ep", gpus_value(ep), "N",
            "Expert-parallel size, among the GPUs of --tp (default 1: each has a slice of every expert)");
  table.add("routing", routing_value(routing), "KIND",
            "How tokens fall on experts: uniform (default), balanced, or power-law-1.2 and the like");
  table.add("engine", enum_value(engine), "ENGINE",
            "Whose kernels run the experts: vllm (default) or sglang");
  table
      .add_switch("fuse_shared_experts", fuse_shared_experts,
                  "Run shared experts in the MoE kernel (default where the engine does)")
      .negated("Run them as a dense MLP");
}

void WorkloadArgs::add_fields(FieldTable& table) {
  device.add_fields(table);
  table["device"].help = "An id from `rooftile devices`, or a profile (default: the GPU that a trace names)";
  table.group = "Shapes";
  table.add("dtype", type_name_value(dtype), "TYPE",
            "Type of A and B, or a quantisation such as w4a16, where a file does not say. A narrow one "
            "quantises an unquantised model");
  add_group_size_field(table, group_size);
  table.add("layout", enum_value(layout), "LAYOUT",
            "Layout, where a file does not say: rc (default), rr, cr or cc");
  table
      .add_switch("quantises_a", quantises_a,
                  "Include the kernels that quantise 8- and 4-bit activations (default for a model's config)")
      .negated("Time the GEMMs alone");
  add_copies_field(table, copies);
  table.add_switch("column_major", column_major,
                   "Plain tables and lists hold column-major BLAS calls: swap m and n");
  model.add_fields(table);
  table["tokens"].help =
      "A step for each count, as in 1,64,2048 or 1..4096: decode up to 256, and otherwise prefill. An "
      "engine's files get these batch sizes too";
  batch.add_fields(table);
  table.add_switch("unfused", unfused, "Keep Q, K and V, and gate and up, apart");
  experts.add_fields(table);
  kernel.add_fields(table);
  candidates.add_fields(table);
  table.group = "The configs that cover the workload";
  table.add("top", integer_value(top, 1, kMaxCoverConfigs), "N",
            "Choose up to this many (default: the fewest within the loss, up to 8)");
  exporting.add_fields(table);
  table["max_loss"].help = "How much slower than each shape's best they may be, in all (default 5%)";
  table.group = "Device";
  table.add_switch("same_device", same_device,
                   "The files' measured times are from this GPU, though they do not name it");
  table.add("compare", device_value(compare, "other.json"), "DEVICE",
            "Plan for a second GPU too, and compare");
  table.add("compare_family", enum_value(compare_family), "FAMILY", "The second GPU's family, if it differs");
}

RankArgs WorkloadArgs::ranking_of(const ProblemArgs& problem) const {
  return {.device = device,
          .gemm = {.problem = problem, .kernel = kernel},
          .candidates = candidates,
          .exporting = {.names = exporting.names}};
}

Result<WorkloadQuery> read_workload_query(const Profile& profile, const std::optional<Profile>& other,
                                          const WorkloadArgs& args) {
  // An export's family follows from what the GPU can do with a problem that has nothing awkward about it.
  const auto side = make_arg<std::int64_t>(4096);
  RankArgs ranking = args.ranking_of({.m = side,
                                      .n = side,
                                      .k = side,
                                      .dtype = args.dtype,
                                      .layout = args.layout,
                                      .group_size = args.group_size});
  const bool is_open =
      args.kernel.leaves_family_open() && !args.candidates.pins && !args.candidates.split_k.value_or(false);
  ranking.top = args.top;
  ranking.tokens = args.model.tokens;
  ranking.exporting = args.exporting;
  auto common = read_plain_query(profile, ranking);
  if (!common) return fail(common.error());

  const Problem& usual = common->request.problem;
  const std::optional<Engine> engine = engine_of(common->target);
  const auto serving = resolve_engine(args.experts.engine, common->target);
  if (!serving) return fail(serving.error());
  std::optional<TypeName> dtype = args.dtype.value;
  if (!dtype && engine) dtype = type_name(usual.dtype);
  if (dtype && args.group_size) dtype->scales = stated_scales(usual.scales);
  std::optional<SecondDevice> second;
  if (other) {
    auto estimator = builtin_estimator(*other);
    if (!estimator) return fail(estimator.error().code, "compare", estimator.error().message);
    second = SecondDevice{.estimator = *std::move(estimator),
                          .family = args.compare_family.value_or(common->request.family),
                          .follows_first = !args.compare_family};
  }
  const Gpu& gpu = common->estimator.gpu;
  const BatchArgs& batch = args.batch;
  return WorkloadQuery{
      .common = *common,
      .shapes = {.column_major = args.column_major.value_or(false),
                 .quantises_a = args.quantises_a.value,
                 .copies = static_cast<int>(args.copies.value_or(0)),
                 .lists_layers = false,
                 .tensor_parallel = args.model.tp.value_or(1),
                 .expert_parallel = args.experts.ep.value_or(1),
                 .routing = args.experts.routing.value_or({}),
                 .engine = *serving,
                 .fuses_shared_experts = args.experts.fuse_shared_experts.value,
                 .fusing_vendor = fusing_vendor_of(gpu),
                 .unfused = args.unfused.value_or(false),
                 .dtype = dtype,
                 .dtype_is_implied = dtype && !args.dtype,
                 // An engine's export has its own refusal for a type that the GPU lacks.
                 .support = engine ? TypeSupport{.bf16 = gpu.supports(DType::bf16)} : type_support(gpu)},
      // An engine's files serve every layer of both phases, whichever batch sizes they hold.
      .traffic = {.prompts = batch.prompts.value_or({}),
                  .output_tokens = batch.output_tokens.value,
                  .sequences = batch.batch.value,
                  .context = batch.context.value,
                  .tokens = engine ? Tokens{} : common->tokens},
      .kv_dtype = batch.kv_dtype.value,
      .leaves_family_open = is_open && !common->target,
      .asks_for_cover = args.top || args.exporting.max_loss || args.exporting.names,
      // A number of configs alone asks for that many; a loss alone, for as many as it takes.
      .goal = {.most_configs = args.top.value_or(common->max_loss ? kMaxCoverConfigs : kUsualCoverConfigs),
               .allowed_loss = common->max_loss.value_or(args.top ? 0 : kDefaultLoss)},
      .same_device = args.same_device.value_or(false),
      .other = std::move(second)};
}

RankRequest other_request(const WorkloadQuery& query) {
  RankRequest request = query.common.request;
  if (std::exchange(request.family, query.other->family) != query.other->family) request.pins = {};
  return request;
}

std::string workload_command_line(std::span<const InputFile> files, const WorkloadArgs& args) {
  std::string line = "rooftile workload";
  std::set<std::string> named;
  for (const InputFile& file : files) {
    const std::string name = file.in_folder ? file.name.substr(0, file.name.rfind('/')) : file.name;
    if (named.insert(name).second)
      line += " " + (name.empty() || name == "standard input" ? "-" : shell_path(name));
  }
  return line + option_words(args);
}

}  // namespace rooftile
