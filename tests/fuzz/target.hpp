// What the fuzz targets share.
#pragma once

#include <source_location>
#include <string>
#include <string_view>
#include <vector>

#include "core/io/input_file.hpp"
#include "rooftile/device/profile.hpp"

namespace rooftile::fuzz {

void fuzz_text(std::string_view input);
void fuzz_profilers(std::string_view input);
void fuzz_workloads(std::string_view input);
void fuzz_tables(std::string_view input);
void fuzz_profiles(std::string_view input);
void fuzz_requests(std::string_view input);
void fuzz_links(std::string_view input);

// Ends the process otherwise, so that libFuzzer keeps the input.
void require(bool holds, std::string_view promise, std::string_view evidence = {},
             std::source_location place = std::source_location::current());

// Whether there is a value. An error must say something.
template <class T>
bool succeeded(const Result<T>& result, std::source_location place = std::source_location::current()) {
  require(result || !result.error().message.empty(), "An error has a message.", {}, place);
  return result.has_value();
}

// For what we wrote ourselves, and must be able to read.
template <class T>
T value_of(Result<T> result, std::source_location place = std::source_location::current()) {
  if (!result) require(false, "What we write can be read.", result.error().message, place);
  return *std::move(result);
}

// A report is JSON, and prints "nan" or "inf" only where it quotes the input.
void check_report(std::string_view json, std::string_view input);

// An input holds several parts as `tail` prints them: each but the first opens with a line "==> NAME <==".
struct InputPart {
  std::string_view name;
  std::string_view text;
};
std::vector<InputPart> parts_of(std::string_view input);

// The first part of that name, without the spaces around it. Empty if there is none.
std::string_view part_named(std::string_view input, std::string_view name);

// Every part as a file, but for those whose names open with "--", which are options.
std::vector<InputFile> files_of(std::string_view input);

// The one that the part "--device" names, or null.
const Profile* device_of(std::string_view input);

// The same, or else one of the catalogue's.
const Profile& any_device(std::string_view input);

}  // namespace rooftile::fuzz
