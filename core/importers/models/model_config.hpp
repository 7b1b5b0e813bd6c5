// A Hugging Face config.json as flat keys, such as "quantization_config.bits". Models give one thing many
// names.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/importers/shapes/import.hpp"
#include "core/io/json.hpp"
#include "core/workload/transformer.hpp"

namespace rooftile::shapes {

// Keeps the first fault, so that a reader can be written straight through and check once.
class ModelConfig {
 public:
  static Result<ModelConfig> read(TextSource& source);

  [[nodiscard]] bool has_quantisation() const;
  // From ModelOpt's hf_quant_config.json.
  void take_quantisation(const ModelConfig& scheme);

  // Each takes names apart by spaces, and answers for the first that has a value. The language model's own
  // section comes first; `outer` lets the whole model's values stand in.
  [[nodiscard]] std::vector<std::string> list(std::string_view names, bool outer = false) const;
  [[nodiscard]] std::string text(std::string_view names, bool outer = false) const;
  std::int64_t size(std::string_view names, std::int64_t absent);
  std::int64_t required_size(std::string_view names);  // Positive.

  // The value of the first key that starts and ends so, in either section.
  [[nodiscard]] std::vector<std::string> list_between(std::string_view start, std::string_view end) const;
  [[nodiscard]] std::string text_between(std::string_view start, std::string_view end) const;

  // Whether a section of the whole model has one of these words in its name.
  [[nodiscard]] bool has_section(std::string_view words) const;

  [[nodiscard]] const std::optional<Error>& fault() const { return fault_; }

 private:
  [[nodiscard]] bool has_key_under(std::string_view section) const;
  void add_defaults();

  std::map<std::string, std::vector<std::string>, std::less<>> values_;
  std::string section_;  // "text_config.", or empty.
  std::optional<Error> fault_;
};

// print(model.config) gives "LlamaConfig {", and then JSON. Lines keep their numbers.
std::string without_class_name(std::string_view text);

Result<std::shared_ptr<const Json>> read_config_json(TextSource& source);

// Sets the model's types, and notes how.
void read_model_types(const ModelConfig& config, const ShapeOptions& options, Transformer& model,
                      ShapeFile& file);

// Whether the options' engine runs the model's shared experts as more routed ones. Its types are read.
bool fuses_shared_experts(const ModelConfig& config, const ShapeOptions& options, const Transformer& model);

}  // namespace rooftile::shapes
