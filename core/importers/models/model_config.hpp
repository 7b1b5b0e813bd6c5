// A Hugging Face config.json, by settings such as "hidden_size". Models give one setting many keys, and their
// architecture says which.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/importers/models/architecture.hpp"

namespace rooftile::models {

// Keeps its warnings and the first fault, so that a reader can be written straight through and check once. It
// notes which keys are read.
class ModelConfig {
 public:
  static Result<ModelConfig> read(TextSource& source);

  [[nodiscard]] const Architecture& architecture() const { return *architecture_; }
  [[nodiscard]] const std::string& model_type() const { return model_type_; }
  // Its architecture is that of its model_type, or if it names none, of its class.
  [[nodiscard]] bool is_known() const { return is_known_; }

  // Null if it has none.
  [[nodiscard]] const Json& quantisation() const;

  // Until the next call, a list gives this layer's entry, and the layer's own section comes first.
  void enter_layer(std::int64_t layer) { layer_ = layer; }
  [[nodiscard]] std::int64_t layer() const { return layer_; }

  // Empty if the setting is absent.
  std::span<const std::string> list(std::string_view setting);
  std::string_view text(std::string_view setting);
  bool flag(std::string_view setting);

  std::int64_t size(std::string_view setting, std::int64_t absent = 0);
  std::int64_t positive_size(std::string_view setting, std::int64_t absent);  // 0 is absent too.
  std::int64_t required_size(std::string_view setting);                       // Positive.
  std::optional<double> ratio(std::string_view setting);                      // Positive.

  // Whether a section of the whole model has one of these words in its name.
  [[nodiscard]] bool has_section(std::string_view words) const;

  // The language model's keys that look like sizes, or are known to change a layer, and have not been read.
  [[nodiscard]] std::vector<std::string> unread_sizes() const;

  // Compact JSON that reads the same: the keys that have been read, and any that look like sizes.
  [[nodiscard]] std::string cut() const;

  void warn(std::string sentence);
  void refuse(Error error);
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }
  [[nodiscard]] const std::optional<Error>& fault() const { return fault_; }

 private:
  struct Found {
    std::string_view key;
    std::span<const std::string> values;
  };

  Found find(std::string_view setting);
  [[nodiscard]] bool has_key_under(std::string_view section) const;
  void choose_architecture();

  std::shared_ptr<const Json> json_;
  FlatValues values_;
  std::set<std::string> read_keys_;
  std::string section_;        // "text_config.", or empty.
  std::string layer_section_;  // "block_configs.", if layers have sections of their own.
  std::int64_t layer_ = 0;
  const Architecture* architecture_ = &base_architecture();
  std::string model_type_;
  bool is_known_ = false;
  std::vector<std::string> warnings_;
  std::optional<Error> fault_;
};

}  // namespace rooftile::models
