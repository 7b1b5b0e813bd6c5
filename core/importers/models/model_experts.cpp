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
  std::optional<ExpertGemm> first;
  const auto file =
      shapes::read_model(source, options, [&](std::int64_t /*line*/, const Result<GemmRecord>& record) {
        if (record && record->experts && !first) first = *record->experts;
        return Result<void>{};
      });
  if (!file) return fail(file.error());
  if (!first) {
    return fail(ErrorCode::bad_input, "",
                "This model has no experts. For its dense layers, give it to `rooftile workload`.");
  }
  first->layer.copies = options.copies;
  return *first;
}

}  // namespace rooftile
