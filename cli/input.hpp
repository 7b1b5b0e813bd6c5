// Reading what the user names: files, standard input and devices. No output replaces a file named here.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "core/commands/table_args.hpp"
#include "core/importers/timings/timings.hpp"
#include "core/io/input_file.hpp"
#include "core/io/json.hpp"
#include "core/io/text_source.hpp"

namespace rooftile::cli {

// "-" is standard input. Gzip is undone, and a long read shows its progress on a terminal.
Result<TextSource> open_text(const std::string& path);

// The same for many, none of them opened yet. A folder gives every file under it, in order of path, and a
// file that is named twice comes once. A model's config.json brings the hf_quant_config.json beside it.
Result<std::vector<InputFile>> input_files(std::span<const std::string> paths);

// Reads each one that is no plain file into memory, so that it can be opened again.
Result<void> keep_pipes(std::span<InputFile> files);

// The same error, opening with the file's name.
Error in_file(const std::string& path, Error error);

// `parse` takes the whole text and returns a Result. Every error names the file.
template <class Parse>
auto parse_small_file(const std::string& path, std::size_t max_bytes, const Error& too_long, Parse parse) {
  return open_text(path).and_then([&](TextSource source) {
    return read_all(source, max_bytes, too_long)
        .and_then(strict_json)
        .and_then(parse)
        .map_error([&](const Error& error) { return in_file(path, error); });
  });
}

// By a catalogue id, or from a profile file or link.
Result<Profile> load_profile(const std::string& device);
Result<Profile> load_profile_file(const std::string& path);

// The same, with the overrides.
Result<Profile> load_overridden(const DeviceArgs& device);

// What a command that reads a table starts from.
struct TableInput {
  Profile profile;  // With the overrides.
  Estimator estimator;
  std::string path;
  TextSource source;
};
Result<TableInput> open_table(const std::string& path, const TableArgs& args);

// Prints the file's warnings too.
Result<TimingFile> load_timings(TableInput& input, const RowDefaults& defaults);

}  // namespace rooftile::cli
