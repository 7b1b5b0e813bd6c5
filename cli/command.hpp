// A command is a file that describes its options and does its work. Only main.cpp sees the option parser,
// whose header is slow to compile.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "rooftile/base/result.hpp"

namespace rooftile::cli {

// An option of one command, whose file defines it: `constexpr Flag kPort{"--port"}`.
struct Flag {
  std::string_view name;
};

// As typed. A switch is "true" or empty; its --no- form gives "false".
struct Arguments {
  std::vector<std::string> subjects;  // The arguments that are not options.
  std::string output;
  std::string json;
  std::map<std::string, std::string, std::less<>> flags;  // By their options: "--port".

  // Each is empty if it was not given.
  [[nodiscard]] std::string subject() const { return subjects.empty() ? "" : subjects.front(); }
  std::string operator[](Flag flag) const {
    const auto found = flags.find(flag.name);
    return found == flags.end() ? "" : found->second;
  }
};

struct Option {
  std::variant<Flag, std::string, std::string Arguments::*> target;  // A string is a flag's name.
  std::string_view value_name;                                       // Empty for a switch.
  std::string help;
  std::string names;     // "-o,--output". A flag's is its name, unless this is given.
  bool repeats = false;  // Its values are then joined by commas.
};

struct OptionGroup {
  std::string_view title;
  std::vector<Option> options;
};

struct Subject {
  std::string_view name;  // Empty if the command takes none.
  std::string_view help;
  bool required = true;
  bool many = false;
};

struct Command {
  std::string_view name;  // "rank", or "store list" for one of a group, whose own entry has no `run`.
  std::string_view summary;
  Subject subject;
  std::vector<OptionGroup> groups;
  std::string_view examples;
  // An error exits with 2, but `failed` with 1 and `unsupported_here` with 3. An exception exits with 1.
  Result<void> (*run)(const Arguments& arguments);
  bool hidden = false;  // For those who work on Rooftile, so --help leaves it out.
};

// In the order that --help lists them.
std::vector<Command> all_commands();

}  // namespace rooftile::cli
