#include "cli/input.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <set>
#include <utility>

#include "cli/file_bytes.hpp"
#include "cli/output.hpp"
#include "cli/output_files.hpp"
#include "core/commands/rank/request.hpp"
#include "core/importers/models/model_folder.hpp"
#include "rooftile/ops/estimator.hpp"

namespace rooftile::cli {
namespace {

InputFile input_file(const std::string& path, bool in_folder) {
  protect_input(path);
  std::error_code ignored;
  return {.name = shown_name(path),
          .open = [path] { return open_bytes(path); },
          .in_folder = in_folder,
          .is_pipe = path == "-" || !std::filesystem::is_regular_file(path, ignored)};
}

// Hidden files and folders are left out.
Result<std::set<std::string>> files_under(const std::string& folder) {
  constexpr std::size_t kMaxFiles = 10'000;
  namespace fs = std::filesystem;
  std::set<std::string> paths;
  std::error_code error;
  fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, error);
  for (std::error_code ignored; !error && entry != fs::end(entry); entry.increment(error)) {
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file(ignored)) {
      paths.insert(entry->path().string());
    }
    if (paths.size() > kMaxFiles) {
      return fail(ErrorCode::limit_exceeded, "",
                  fmt::format("The folder is over the limit of {}. Give a folder inside it.",
                              count_of(kMaxFiles, "file")));
    }
  }
  if (error) return fail(ErrorCode::bad_input, "", fmt::format("Cannot list it: {}.", error.message()));
  if (paths.empty()) return fail(ErrorCode::bad_input, "", "The folder holds no files. Check the path.");
  return paths;
}

}  // namespace

Result<TextSource> open_text(const std::string& path) {
  const InputFile file = input_file(path, false);
  return file.open_text().map_error([&](const Error& error) { return file.blame(error); });
}

Result<std::vector<InputFile>> input_files(std::span<const std::string> paths) {
  std::vector<InputFile> files;
  std::set<std::filesystem::path> seen;
  std::error_code ignored;
  const auto add = [&](const std::string& path, bool in_folder) {
    const std::filesystem::path real = std::filesystem::canonical(path, ignored);
    if (seen.insert(real.empty() ? std::filesystem::path(path) : real).second)
      files.push_back(input_file(path, in_folder));
  };
  for (const std::string& path : paths) {
    if (path == "-" || !std::filesystem::is_directory(path, ignored)) {
      add(path, false);
      continue;
    }
    const auto inside = files_under(path);
    if (!inside) return fail(in_file(path, inside.error()));
    for (const std::string& file : *inside) add(file, true);
  }
  for (const std::string& given : paths) {
    const std::filesystem::path path(given);
    const auto beside = path.parent_path() / kQuantisationFile;
    if (path.filename() == kConfigFile && std::filesystem::is_regular_file(beside, ignored))
      add(beside.string(), false);
  }
  return files;
}

Result<void> keep_pipes(std::span<InputFile> files) {
  for (InputFile& file : files) {
    if (!file.is_pipe) continue;
    const auto source = file.open();
    if (!source) return fail(file.blame(source.error()));
    std::string bytes;
    std::string piece(kOpeningBytes, '\0');
    // What is over the limit is refused when it is read.
    while (bytes.size() <= kMaxFileBytes) {
      const auto count = (*source)(piece);
      if (!count) return fail(file.blame(count.error()));
      if (*count == 0) break;
      bytes.append(piece, 0, *count);
    }
    file = memory_file(file.name, std::move(bytes));
  }
  return {};
}

Error in_file(const std::string& path, Error error) {
  return InputFile{.name = shown_name(path)}.blame(std::move(error));
}

Result<TableInput> open_table(const std::string& path, const TableArgs& args) {
  if (path == "-" && args.device.source.text == "-") {
    return fail(ErrorCode::bad_input, "device",
                "The table and the profile cannot both be standard input. Put one in a file.");
  }
  auto profile = load_overridden(args.device);
  if (!profile) return fail(profile.error());
  auto estimator = builtin_estimator(*profile);
  if (!estimator) return fail(estimator.error());
  print_warnings(estimator->warnings);
  if (const auto valid = args.rows.check(estimator->gpu); !valid) return fail(valid.error());
  auto source = open_text(path);
  if (!source) return fail(source.error());
  return TableInput{.profile = *std::move(profile),
                    .estimator = *std::move(estimator),
                    .path = path,
                    .source = *std::move(source)};
}

Result<TimingFile> load_timings(TableInput& input, const RowDefaults& defaults) {
  auto file = import_timings(input.source, defaults, input.estimator.gpu);
  if (!file) return fail(in_file(input.path, file.error()));
  print_warnings(file->warnings);
  return file;
}

}  // namespace rooftile::cli
