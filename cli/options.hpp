// The options that several commands share.
#pragma once

#include <span>

#include "cli/command.hpp"
#include "core/base/choices.hpp"

namespace rooftile::cli {

struct CountRange {
  std::int64_t usual = 0;  // Where the option is not given.
  std::int64_t least = 0;
  std::int64_t most = 0;
};
Result<std::int64_t> read_count(const Arguments& arguments, Flag flag, CountRange range);

inline constexpr Flag kForce{"--force"};
Option force_option(std::string help = "Replace files of the same name that hold something else");
inline bool is_forced(const Arguments& arguments) { return !arguments[kForce].empty(); }

Option json_option();
Option model_option();
Option split_k_option();
std::vector<Option> override_options();
OptionGroup device_options();
OptionGroup problem_options();
OptionGroup kernel_options();

// For a command that reads a table: the device, then `own`, then what fills the table's absent cells.
std::vector<OptionGroup> table_options(std::vector<Option> own);

inline constexpr Subject kTableSubject{
    .name = "FILE", .help = "A CSV table, or the CUTLASS profiler's output; - reads standard input"};

}  // namespace rooftile::cli
