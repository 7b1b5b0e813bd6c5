// The files that come with a model's config.json. They are told by the names that Hugging Face gives them,
// since content would mislead: a vocabulary has the keys M, N and K, and a model card may list sizes.
#pragma once

#include <map>
#include <set>
#include <span>
#include <string_view>

#include "core/io/input_file.hpp"

namespace rooftile {

inline constexpr std::string_view kConfigFile = "config.json";
inline constexpr std::string_view kQuantisationFile = "hf_quant_config.json";

// A view of `files`, which must outlive it.
class ModelFolders {
 public:
  explicit ModelFolders(std::span<const InputFile> files);

  // Whether a model's folder has files of this name, and they hold no shapes of their own.
  [[nodiscard]] bool is_companion(const InputFile& file) const;

  // The hf_quant_config.json in a config's folder, or else one that the user gave without a config
  // beside it. Null if there is neither.
  [[nodiscard]] const InputFile* quantisation_of(const InputFile& config) const;

 private:
  std::set<std::string_view> config_folders_;
  std::map<std::string_view, const InputFile*> quantisations_;  // By folder.
  const InputFile* loose_quantisation_ = nullptr;
};

}  // namespace rooftile
