// Imports text that a test writes.
#pragma once

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>
#include <string>
#include <utility>
#include <vector>

#include "core/importers/profilers/import.hpp"
#include "tests/support/errors.hpp"

namespace rooftile::test {

using NamedTexts = std::vector<std::pair<std::string, std::string>>;

inline Result<std::vector<Capture>> import_folder(const NamedTexts& texts, const Profile* device = nullptr) {
  std::vector<InputFile> files;
  for (const auto& [name, text] : texts)
    files.emplace_back(memory_file(name, text)).in_folder = texts.size() > 1;
  return import_captures(files, device);
}

inline Result<std::vector<Capture>> import_text(const std::string& text) {
  return import_folder({{"file", text}});
}

inline Capture only_capture(const Result<std::vector<Capture>>& captures) {
  INFO((captures ? "" : captures.error().message));
  REQUIRE(captures.has_value());
  REQUIRE(captures->size() == 1);
  return captures->front();
}

inline Capture capture_of(const std::string& text) { return only_capture(import_text(text)); }

// -1 if it is absent.
inline double metric_of(const KernelRecord& kernel, Metric metric) {
  return kernel.counters.metrics[metric].value_or(-1);
}

inline auto about(double value) { return Catch::Matchers::WithinRel(value, 1e-3); }

inline bool warns(const Capture& capture, std::string_view part) {
  std::string all;
  for (const std::string& warning : capture.warnings) all += warning + "\n";
  return mentions(all, part);
}

inline std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

}  // namespace rooftile::test
