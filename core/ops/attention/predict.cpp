#include "core/model/predict.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/ops/attention/kernels.hpp"
#include "core/ops/operation_fits.hpp"

namespace rooftile {
namespace {

std::string_view attention_format(const AttentionLayer& layer, bool narrow) {
  if (layer.latent) return narrow ? "latent fp8" : "latent";
  if (is_decode(layer)) return narrow ? "decode fp8" : "decode";
  return narrow ? "prefill fp8" : "prefill";
}

// What the nearest timings lack, as static text.
std::string_view untimed_attention(const FittedParameters& fitted, const AttentionLayer& layer) {
  if (!fitted.format_timed)
    return layer.latent ? "such latent attention" : "this type of queries or of cache";
  if (bits_of(layer.dtype) > 16 || bits_of(layer.kv_dtype) < 8) return "this type of queries or of cache";
  if (!layer.causal) return "attention without a causal mask";
  return layer.latent && !is_decode(layer) ? "latent prefill" : "";
}

}  // namespace

std::string_view format_of(const AttentionLayer& layer) {
  // A prefill's time follows its arithmetic, and a decode's its cache.
  return attention_format(layer,
                          bits_of(layer.latent || is_decode(layer) ? layer.kv_dtype : layer.dtype) < 16);
}

const FittedParameters& fitted_for(const Estimator& estimator, const AttentionLayer& layer) {
  return estimator.attention->parameters(Family::library, format_of(layer), attention_format(layer, false));
}

Result<void> check_types(const Gpu& gpu, const AttentionLayer& layer) {
  if (gpu.supports(layer.dtype)) return {};
  return fail(ErrorCode::unsupported_type, "dtype",
              fmt::format("The {} cannot multiply {}. Use {} for dtype; kv_dtype may stay narrower.",
                          gpu.name, name_of(layer.dtype), name_of(gpu.default_dtype())));
}

Result<Prediction> predict(const Estimator& estimator, const AttentionLayer& layer) {
  if (const auto valid = validate(layer).and_then([&] { return check_types(estimator.gpu, layer); }); !valid)
    return fail(valid.error());
  const FittedParameters& fitted = fitted_for(estimator, layer);
  const auto position = position_of(layer);
  Prediction prediction =
      predict(fitted, estimator.gpu, AttentionKernels(estimator.gpu, layer),
              {.untimed_variant = untimed_attention(fitted, layer), .position = position});
  prediction.basis.family = prediction.basis.timed_family = "attention";
  prediction.breakdown.quantise_s = 0;  // Its helpers quantise nothing.
  if (!layer.writes_cache) {
    // No timing tells the write from the rest, so it may cost as little as its launch.
    AttentionLayer timed = layer;
    timed.writes_cache = true;
    const Prediction whole = predict(fitted, estimator.gpu, AttentionKernels(estimator.gpu, timed), {});
    prediction.high_s = std::max(prediction.high_s, whole.seconds - whole.breakdown.launch_s);
  }
  return prediction;
}

}  // namespace rooftile
