#include "core/importers/models/model_folder.hpp"

#include <algorithm>

#include "core/base/lists.hpp"
#include "core/base/names.hpp"
#include "core/base/strings.hpp"

namespace rooftile {
namespace {

constexpr auto kCompanionNames = name_list(
    "generation_config.json", "vocab.json", "vocab.txt", "merges.txt", "tekken.json", "tokenizer.json",
    "tokenizer_config.json", "added_tokens.json", "special_tokens_map.json", "preprocessor_config.json",
    "video_preprocessor_config.json", "processor_config.json", "README.md");
constexpr auto kCompanionEndings = name_list(".safetensors", ".index.json", ".bin", ".pth", ".gguf", ".onnx",
                                             ".model", ".tiktoken", ".jinja");
constexpr auto kCodeOpenings = name_list("modeling_", "configuration_", "tokenization_");
// They hold the same model again, for its makers' own code.
constexpr auto kCopyFolders = name_list("original/", "inference/");

// With its last slash.
std::string_view folder_in(std::string_view path) { return path.substr(0, path.rfind('/') + 1); }
std::string_view name_in(std::string_view path) { return path.substr(folder_in(path).size()); }

// A download may have been renamed, as in "hf_quant_config (1).json".
bool is_quantisation(const InputFile& file) { return contains(name_in(file.name), "hf_quant_config"); }

}  // namespace

ModelFolders::ModelFolders(std::span<const InputFile> files) {
  for (const InputFile& file : files) {
    if (name_in(file.name) == kConfigFile) config_folders_.insert(folder_in(file.name));
    if (is_quantisation(file)) quantisations_.emplace(folder_in(file.name), &file);
  }
  for (const auto& [folder, file] : quantisations_) {
    if (!file->in_folder && !config_folders_.contains(folder)) loose_quantisation_ = file;
  }
}

bool ModelFolders::is_companion(const InputFile& file) const {
  const std::string_view name = name_in(file.name);
  const std::string_view folder = folder_in(file.name);
  const auto is_copy = [&](std::string_view copy) {
    return folder.ends_with(copy) && config_folders_.contains(folder.substr(0, folder.size() - copy.size()));
  };
  return is_quantisation(file) || is_among(name, kCompanionNames) ||
         std::ranges::any_of(kCompanionEndings, [&](std::string_view end) { return name.ends_with(end); }) ||
         (name.ends_with(".py") &&
          std::ranges::any_of(kCodeOpenings,
                              [&](std::string_view start) { return name.starts_with(start); })) ||
         (file.in_folder && std::ranges::any_of(kCopyFolders, is_copy));
}

const InputFile* ModelFolders::quantisation_of(const InputFile& config) const {
  if (is_quantisation(config)) return nullptr;
  const auto found = quantisations_.find(folder_in(config.name));
  return found == quantisations_.end() ? loose_quantisation_ : found->second;
}

}  // namespace rooftile
