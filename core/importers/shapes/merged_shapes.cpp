#include "core/importers/shapes/merged_shapes.hpp"

#include <fmt/format.h>

#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <utility>
#include <vector>

#include "core/base/escapes.hpp"
#include "core/base/text.hpp"
#include "core/importers/shapes/expert_cells.hpp"
#include "core/importers/shapes/formats.hpp"
#include "core/importers/shapes/words.hpp"
#include "core/io/json_fields.hpp"
#include "core/io/json_tree.hpp"
#include "rooftile/ops/gemm/problem.hpp"

namespace rooftile {
namespace {

constexpr std::string_view kMergedShapesKey = "rooftile_shapes";
constexpr std::int64_t kMergedShapesVersion = 1;
constexpr std::size_t kMaxMergedShapesBytes = std::size_t{8} << 20;

template <class Value>
void set_unless(Json& object, std::string_view key, const Value& value,
                const std::type_identity_t<Value>& usual = {}) {
  if (value != usual) object[key] = value;
}

// What many shapes have in common.
Json shape_kind_json(const GemmRecord& record) {
  Json kind{{"dtype", record.a_type},     {"b_dtype", record.b_type},  {"acc_dtype", record.compute_type},
            {"out_dtype", record.d_type}, {"trans_a", record.trans_a}, {"trans_b", record.trans_b}};
  if (record.scales) kind["scales"] = name_of(*record.scales);
  if (record.group_size) kind["group_size"] = *record.group_size;
  set_unless(kind, "zero_points", record.zero_points.value_or(false));
  set_unless(kind, "accumulate", record.accumulate);
  set_unless(kind, "quantises_a", record.quantises_a.value_or(false));
  set_unless(kind, "copies", record.copies.value_or(0));
  set_unless(kind, "step", record.step);
  set_unless(kind, "trial", record.is_trial);
  set_unless(kind, "in_kernel_order", record.in_kernel_order);
  set_unless(kind, "gpu", record.timed_on.name);
  set_unless(kind, "arch", record.timed_on.arch);
  if (record.timed_on.sms) kind["sms"] = *record.timed_on.sms;
  return kind;
}

GemmRecord read_shape_kind(JsonFields& kind) {
  const auto optional_count = [&](std::string_view key) {
    return kind.has(key) ? std::optional(kind.count(key)) : std::nullopt;
  };
  const std::int64_t copies = optional_count("copies").value_or(0);
  if (copies > kMaxCopies) kind.complain("copies", fmt::format("must be at most {}.", kMaxCopies));
  GemmRecord record{
      .trans_a = kind.text("trans_a"),
      .trans_b = kind.text("trans_b"),
      .a_type = kind.text("dtype"),
      .b_type = kind.text("b_dtype"),
      .d_type = kind.text("out_dtype"),
      .compute_type = kind.text("acc_dtype"),
      .scales = kind.has("scales") ? std::optional(kind.name<Scales>("scales")) : std::nullopt,
      .group_size = optional_count("group_size"),
      .zero_points = kind.flag("zero_points") ? std::optional(true) : std::nullopt,
      .accumulate = kind.flag("accumulate"),
      .quantises_a = kind.flag("quantises_a"),
      .copies = static_cast<int>(copies),
      .is_trial = kind.flag("trial"),
      .timed_on = {kind.optional_text("gpu"), kind.optional_text("arch"), optional_count("sms")},
      .in_kernel_order = kind.flag("in_kernel_order"),
      .step = kind.optional_text("step")};
  kind.refuse_others();
  return record;
}

Json merged_shape_json(const GemmRecord& record, std::size_t kind) {
  Json shape{{"m", record.m}, {"n", record.n}, {"k", record.k}};
  set_unless(shape, "kind", kind);
  set_unless(shape, "batch", record.batch, 1);
  set_unless(shape, "groups", record.groups, 1);
  set_unless(shape, "calls", record.calls, 1);
  set_unless(shape, "label", record.label);
  if (record.seconds) shape["time_s"] = *record.seconds;
  set_unless(shape, "kernel", record.kernel);
  if (record.experts) {
    for (const auto& [name, text] : expert_cells(*record.experts)) set_unless(shape["layer"], name, text);
  }
  return shape;
}

Result<GemmRecord> read_merged_shape(JsonFields& shape, std::span<const GemmRecord> kinds) {
  const auto count_or = [&](std::string_view key, std::int64_t usual) {
    return shape.has(key) ? shape.count(key) : usual;
  };
  const std::int64_t kind = count_or("kind", 0);
  if (kind >= std::ssize(kinds)) {
    shape.complain("kind", "is not among the kinds.");
    return {};
  }
  GemmRecord record = kinds[static_cast<std::size_t>(kind)];
  record.m = shape.count("m");
  record.n = shape.count("n");
  record.k = shape.count("k");
  record.batch = count_or("batch", 1);
  record.groups = count_or("groups", 1);
  record.calls = count_or("calls", 1);
  record.label = shape.optional_text("label");
  if (shape.has("time_s")) record.seconds = shape.positive("time_s");
  record.kernel = shape.optional_text("kernel");
  if (shape.has("layer")) {
    JsonFields layer = shape.object("layer");
    auto experts = read_expert_cells([&](std::string_view name) { return layer.as_typed(name); });
    if (!experts) return fail(experts.error());
    record.experts = *std::move(experts);
  }
  shape.refuse_others();
  return record;
}

}  // namespace

std::string merged_shapes_json(std::span<const GemmRecord> records, std::span<const std::string> warnings) {
  Json kinds = Json::array();
  Json list = Json::array();
  std::map<std::string, std::size_t> places;
  for (const GemmRecord& record : records) {
    Json kind = shape_kind_json(record);
    const auto [place, is_new] = places.try_emplace(dump_json(kind, JsonLayout::compact), kinds.size());
    if (is_new) kinds.push_back(std::move(kind));
    list.push_back(merged_shape_json(record, place->second));
  }
  Json file{{kMergedShapesKey, kMergedShapesVersion}};
  for (const std::string& warning : warnings) file["warnings"].push_back(warning);
  file["kinds"] = std::move(kinds);
  file["shapes"] = std::move(list);
  return dump_json(file, JsonLayout::compact);
}

bool shapes::is_merged(std::string_view opening) {
  return opens_json_object(opening) &&
         trim(opening.substr(opening.find('{') + 1)).starts_with(fmt::format("\"{}\"", kMergedShapesKey));
}

Result<ShapeFile> shapes::read_merged(TextSource& source, const ShapeOptions& /*options*/,
                                      const RecordSink& sink) {
  const Error too_long{.code = ErrorCode::limit_exceeded,
                       .message = "This is over the limit of 8 MiB for a file of merged shapes."};
  const auto json = read_all(source, kMaxMergedShapesBytes, too_long).and_then(parse_json);
  if (!json) return fail(json.error());
  std::optional<Error> fault;
  JsonFields fields(**json, fault);
  if (fields.count(kMergedShapesKey) > kMergedShapesVersion)
    return fail(ErrorCode::bad_input, "files", "These shapes are from a newer Rooftile. Update Rooftile.");
  ShapeFile file{.format = "merged_shapes"};
  for (const std::string& warning : fields.texts("warnings"))
    file.warnings.push_back(escape_control_chars(warning, true));
  std::vector<GemmRecord> kinds;
  for (JsonFields& kind : fields.objects("kinds")) kinds.push_back(read_shape_kind(kind));
  for (JsonFields& shape : fields.objects("shapes")) {
    const auto record = read_merged_shape(shape, kinds);
    if (fault) break;
    if (const auto taken = sink(0, record); !taken) return fail(taken.error());
  }
  fields.refuse_others();
  if (fault) return fail(ErrorCode::bad_input, "files", fault->message);
  return file;
}

}  // namespace rooftile
