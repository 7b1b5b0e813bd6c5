// What import.hpp says of experts.
#include "core/importers/shapes/formats.hpp"

namespace rooftile {

std::optional<Vendor> fusing_vendor_of(const Gpu& gpu) {
  const int first = gpu.arch.vendor == Vendor::nvidia ? 80 : 0x940;
  return gpu.arch.version >= first ? std::optional(gpu.arch.vendor) : std::nullopt;
}

Result<ExpertGemm> import_moe_layer(TextSource& source, const ShapeOptions& options) {
  if (!shapes::is_model(source.opening())) {
    return fail(ErrorCode::unknown_format, "",
                "This is not a model's config.json. Give one, or give the layer's sizes.");
  }
  const auto layers = import_model(source, options).and_then([&](const ShapeFile& file) {
    return linear_layers(*file.model, pass_of(*file.model, options));
  });
  if (!layers) return fail(layers.error());
  for (const LinearLayer& layer : *layers) {
    if (layer.experts) return *layer.experts;
  }
  return fail(ErrorCode::bad_input, "",
              "This model has no experts. For its dense layers, give it to `rooftile workload`.");
}

}  // namespace rooftile
