#include "tests/fuzz/target.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "core/base/text.hpp"
#include "core/device/catalogue.hpp"
#include "core/io/json.hpp"
#include "core/io/numbers.hpp"

namespace rooftile::fuzz {
namespace {

std::size_t find_whole_word(std::string_view text, std::string_view word) {
  const auto is_letter = [&](std::size_t at) {
    return at < text.size() && std::isalpha(static_cast<unsigned char>(text[at])) != 0;
  };
  std::size_t at = text.find(word);
  while (at != std::string_view::npos && (is_letter(at - 1) || is_letter(at + word.size())))
    at = text.find(word, at + 1);
  return at;
}

}  // namespace

void require(bool holds, std::string_view promise, std::string_view evidence, std::source_location place) {
  if (holds) return;
  fmt::print(stderr, "{}:{}: broken promise: {} {}\n", place.file_name(), place.line(), promise,
             evidence.substr(0, 1000));
  std::abort();
}

void check_report(std::string_view json, std::string_view input) {
  require(Json::accept(json), "A report is JSON.", json);
  for (const std::string_view word : {"nan", "inf"}) {
    const std::size_t at = find_whole_word(json, word);
    if (at == std::string_view::npos) continue;
    require(fold_name(input).find(word) != std::string::npos, "A report's figures are finite.",
            json.substr(at - std::min<std::size_t>(at, 200), 300));
  }
}

std::vector<InputPart> parts_of(std::string_view input) {
  constexpr std::string_view kOpening = "==> ";
  constexpr std::string_view kClosing = " <==\n";
  std::vector<InputPart> parts;
  for (std::string_view name = "input";;) {
    const std::size_t end = input.find(kClosing);
    const std::size_t start = end == std::string_view::npos ? end : input.substr(0, end).rfind(kOpening);
    if (start != 0) parts.push_back({.name = name, .text = input.substr(0, start)});
    if (start == std::string_view::npos) return parts;
    name = input.substr(0, end).substr(start + kOpening.size());
    input.remove_prefix(end + kClosing.size());
  }
}

std::string_view part_named(std::string_view input, std::string_view name) {
  const auto parts = parts_of(input);
  const auto found = std::ranges::find(parts, name, &InputPart::name);
  return found == parts.end() ? "" : trim(found->text);
}

std::vector<InputFile> files_of(std::string_view input) {
  std::vector<InputFile> files;
  for (const auto& [name, text] : parts_of(input)) {
    if (name.starts_with("--")) continue;
    files.push_back(memory_file(std::string(name), std::string(text)));
    files.back().in_folder = name.find('/') != std::string_view::npos;
  }
  return files;
}

const Profile* device_of(std::string_view input) {
  const std::string_view id = part_named(input, "--device");
  for (const Profile& profile : builtin_catalogue()) {
    if (profile.device.id == id) return &profile;
  }
  return nullptr;
}

const Profile& any_device(std::string_view input) {
  const Profile* named = device_of(input);
  return named != nullptr ? *named : builtin_catalogue().front();
}

}  // namespace rooftile::fuzz
