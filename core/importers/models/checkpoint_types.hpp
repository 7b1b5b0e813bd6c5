// Which of a checkpoint's modules are quantised, and how.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/importers/models/model_config.hpp"
#include "core/importers/models/module_rules.hpp"
#include "core/importers/models/weight_scheme.hpp"
#include "core/workload/transformer.hpp"

namespace rooftile::models {

class CheckpointTypes {
 public:
  // `settings` is a quantization_config, an hf_quant_config.json, or null. `dtype` is the model's.
  CheckpointTypes(const Json& settings, DType dtype, bool has_experts);

  // Whether the settings name a scheme that is known.
  [[nodiscard]] bool quantises() const { return schemes_.size() > 1; }
  [[nodiscard]] const std::string& method() const { return method_; }  // Empty if they name none.
  [[nodiscard]] std::optional<DType> kv_dtype() const { return kv_dtype_; }

  // For the layers, or the routed experts, that no rule names.
  void set_usual(WeightScheme scheme);
  void set_experts(WeightScheme scheme);

  [[nodiscard]] const WeightScheme& plain() const { return schemes_.front(); }

  // `names` are as `ModuleRules::find` takes them.
  const WeightScheme& scheme_for(std::span<const std::string> names, LayerRole role);

  // Passes on what was not understood. Call it after the last `scheme_for`.
  void report_to(ModelConfig& config) const;

 private:
  // Each gives or takes a place in `schemes_`.
  std::size_t keep(WeightScheme scheme);
  std::size_t read_scheme(const Json& own, const Json& whole, std::string_view what);
  void add_target(std::string_view target, std::size_t scheme);

  void read_named_layers(const Json& whole);
  void read_usual(const Json& whole, bool has_experts);
  void read_cache(const Json& whole);

  DType dtype_;
  std::string method_;
  std::vector<WeightScheme> schemes_;
  ModuleRules rules_;
  std::size_t usual_ = 0;
  std::optional<std::size_t> experts_;
  std::size_t head_ = 0;
  std::optional<DType> kv_dtype_;
  std::vector<std::string> warnings_;
  std::string first_unknown_;  // The name of the first group or layer whose scheme is not known.
};

}  // namespace rooftile::models
