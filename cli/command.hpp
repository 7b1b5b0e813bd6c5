// A command is a file that describes its options and does its work. Only main.cpp sees the option parser,
// whose header is slow to compile.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/commands/settings.hpp"

namespace rooftile::cli {

// An option of one command, whose file defines it: `constexpr Flag kPort{"--port"}`.
struct Flag {
  std::string_view name;
};

// The option of one of a request's keys.
template <NamedEnum Key>
Flag flag_of(Key key) {
  static const auto kOptions = [] {
    EnumArray<Key, std::string> options;
    for (const Key each : all_of<Key>()) options[each] = option_of(each);
    return options;
  }();
  return {kOptions[key]};
}

// As typed. A switch is "true" or empty; its --no- form gives "false".
struct Arguments {
  Settings settings;
  std::vector<std::string> subjects;  // The arguments that are not options.
  std::string output;
  std::string json;
  std::map<std::string_view, std::string> flags;

  // Each is empty if it was not given.
  [[nodiscard]] std::string subject() const { return subjects.empty() ? "" : subjects.front(); }
  std::string operator[](Flag flag) const { return flags.contains(flag.name) ? flags.at(flag.name) : ""; }

  template <NamedEnum Key>
  [[nodiscard]] EnumArray<Key, std::string> all() const {
    EnumArray<Key, std::string> values;
    for (const Key key : all_of<Key>()) values[key] = (*this)[flag_of(key)];
    return values;
  }
};

struct Option {
  std::variant<Setting, Flag, std::string Arguments::*> target;
  std::string_view value_name;  // Empty for a switch.
  std::string help;
  std::string names;     // "-o,--output". A setting's or a flag's follows from its name.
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

// Each is defined in the file of its name.
Command bridge_command();
Command bridge_export_command();
Command bridge_run_command();
Command bridge_report_command();
Command devices_command();
Command probe_command();
Command bound_command();
Command rank_command();
Command bands_command();
Command diagnose_command();
Command score_command();
Command schema_command();
Command workload_command();
Command evaluate_command();
Command calibrate_command();
Command fit_command();
Command serve_command();
Command upload_command();
Command store_command();
Command store_list_command();
Command store_remove_command();
Command store_backup_command();
Command store_export_command();

// In the order that --help lists them.
std::vector<Command> all_commands();

}  // namespace rooftile::cli
