// A request's fields as options, and the options that only the command line has and several commands share.
#pragma once

#include <span>

#include "cli/command.hpp"
#include "core/base/choices.hpp"
#include "core/io/field_table.hpp"

namespace rooftile::cli {

// The options of a request, and then the command's `own`. Groups with one title are shown as one.
std::vector<OptionGroup> field_options(const FieldTable& table, std::vector<OptionGroup> own);

template <class Args>
std::vector<OptionGroup> options_of(std::vector<OptionGroup> own) {
  return field_options(RequestForm<Args>().fields, std::move(own));
}

Result<void> read_options(const Arguments& arguments, const FieldTable& table);

// A command's `run`, for one that takes the request as well as the arguments.
template <class Args, auto run>
Result<void> with_request(const Arguments& arguments) {
  RequestForm<Args> form;
  if (auto read = read_options(arguments, form.fields); !read) return read;
  return run(form.args, arguments);
}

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

inline constexpr Subject kTableSubject{
    .name = "FILE",
    .help = "A CSV table, the CUTLASS profiler's output, or an autotuner's log; - reads standard input"};

}  // namespace rooftile::cli
