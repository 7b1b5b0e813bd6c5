#include "core/commands/moe_layer/model_layer.hpp"

#include <fmt/format.h>

#include <optional>

#include "core/importers/models/model_folder.hpp"
#include "core/importers/shapes/import.hpp"
#include "core/ops/engines.hpp"
#include "core/ops/moe/checkpoint_text.hpp"

namespace rooftile {
namespace {

Result<ShapeOptions> layer_options(const AnyRankArgs& args, const Gpu& gpu) {
  const ProblemArgs& stated = args.common.gemm.problem;
  if (stated.b_dtype || stated.scales || stated.zero_points) {
    return fail(ErrorCode::bad_input, "dtype",
                "With a model's config, name the types by one quantisation, as in --dtype awq, or give the "
                "layer by its sizes.");
  }
  for (const auto& [name, gpus] :
       {std::pair("tp", args.layer.tp.value_or(1)), {"ep", args.layer.ep.value_or(1)}}) {
    if (gpus < 1 || gpus > kMaxExperts)
      return fail(ErrorCode::bad_input, name, fmt::format("{} is {}. Give a number of GPUs.", name, gpus));
  }
  std::optional<TypeName> dtype = stated.dtype.value;
  if (dtype && stated.group_size) dtype->scales.group_size = *stated.group_size;
  const auto& target = args.common.exporting.target;
  const auto* tool = target ? std::get_if<ExportTarget>(&*target) : nullptr;
  const auto engine = tool != nullptr ? engine_of(*tool) : std::nullopt;
  return ShapeOptions{.tensor_parallel = args.layer.tp.value_or(1),
                      .expert_parallel = args.layer.ep.value_or(1),
                      .engine = engine.value_or(args.layer.engine.value_or(Engine::vllm)),
                      .fusing_vendor = fusing_vendor_of(gpu),
                      .dtype = dtype,
                      .support = type_support(gpu)};
}

Result<ExpertGemm> first_model_layer(std::span<const InputFile> files, ShapeOptions options) {
  const ModelFolders folders(files);
  for (const InputFile& file : files) {
    if (files.size() > 1 && folders.is_companion(file)) continue;
    options.quantisation = folders.quantisation_of(file);
    auto layer =
        file.open_text().and_then([&](TextSource source) { return import_moe_layer(source, options); });
    if (layer || files.size() == 1 || layer.error().code != ErrorCode::unknown_format)
      return layer.map_error([&](const Error& error) { return file.blame(error); });
  }
  return fail(ErrorCode::unknown_format, "",
              "There is no model's config.json. Give one, or give the layer's sizes.");
}

}  // namespace

Result<AnyRankArgs> with_model_layer(AnyRankArgs args, std::span<const InputFile> files, const Gpu& gpu) {
  const auto found = layer_options(args, gpu).and_then(
      [&](const ShapeOptions& options) { return first_model_layer(files, options); });
  if (!found) return fail(found.error());
  const MoeArgs model = moe_args(found->layer);
  for (const auto size : {&MoeArgs::hidden, &MoeArgs::intermediate, &MoeArgs::experts, &MoeArgs::top_k}) {
    if (!(args.layer.*size)) args.layer.*size = model.*size;
  }
  if (!args.layer.gated) args.layer.gated = model.gated;
  if (!args.checkpoint) args.checkpoint = {found->checkpoint, checkpoint_text(found->checkpoint)};
  const ProblemArgs types = type_args(found->layer);
  ProblemArgs& stated = args.common.gemm.problem;
  stated.dtype = types.dtype;
  stated.b_dtype = types.b_dtype;
  stated.scales = types.scales;
  stated.group_size = types.group_size;
  stated.zero_points = types.zero_points;
  return args;
}

}  // namespace rooftile
