// Parses the command line, runs one command, and reports any error.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <new>
#include <span>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "cli/output.hpp"
#include "cli/overview.hpp"
#include "core/base/strings.hpp"
#include "core/base/text.hpp"
#include "core/io/numbers.hpp"
#include "rooftile/base/version.hpp"

namespace rooftile::cli {
namespace {

constexpr int kExitFailed = 1;
constexpr int kExitBadInput = 2;
constexpr int kExitUnsupported = 3;

int report(std::string_view message, int status) {
  print_note(fmt::format("error: {}", message));
  return status;
}

// It allocates nothing.
int report_no_memory() {
  std::fputs("error: Out of memory. Give a smaller input, or let the program use more memory.\n", stderr);
  return kExitFailed;
}

// Freeing a JSON value allocates, and a thread may have nobody to catch for it, so a lack of memory can end
// here as well as in `main`.
[[noreturn]] void end_uncaught() {
  try {
    if (const std::exception_ptr failure = std::current_exception()) std::rethrow_exception(failure);
  } catch (const std::bad_alloc&) {
    std::_Exit(report_no_memory());
  } catch (const std::exception& failure) {
    report(failure.what(), kExitFailed);
  }
  std::abort();
}

int exit_status(ErrorCode code) {
  if (code == ErrorCode::unsupported_here) return kExitUnsupported;
  return code == ErrorCode::failed ? kExitFailed : kExitBadInput;
}

// Empty for an option that sets a member of the arguments.
std::string flag_name(const Option& option) {
  if (const auto* flag = std::get_if<Flag>(&option.target)) return std::string(flag->name);
  const auto* name = std::get_if<std::string>(&option.target);
  return name != nullptr ? *name : "";
}

void add_option(CLI::App& app, std::string_view group, const Option& option, Arguments& arguments) {
  const std::string flag = flag_name(option);
  std::string& value =
      flag.empty() ? arguments.*std::get<std::string Arguments::*>(option.target) : arguments.flags[flag];
  const std::string names = option.names.empty() ? flag : option.names;
  CLI::Option* added = nullptr;
  if (option.value_name.empty()) {
    const char* meaning = names.starts_with("--no-") ? "false" : "true";
    added = app.add_flag_callback(names, [&value, meaning] { value = meaning; }, option.help);
  } else {
    // An empty value is most often an unset shell variable, and must not pass for the default.
    const auto not_empty = [](const std::string& text) {
      return trim(text).empty() ? "the value is empty" : "";
    };
    added = app.add_option(names, value, option.help)
                ->option_text(std::string(option.value_name))
                ->check(not_empty);
  }
  added->group(std::string(group));
  if (option.repeats) added->multi_option_policy(CLI::MultiOptionPolicy::Join)->delimiter(',');
}

void add_command(CLI::App& app, const Command& command, Arguments& arguments) {
  const std::size_t space = command.name.find(' ');
  CLI::App& parent =
      space == std::string::npos ? app : *app.get_subcommand(std::string(command.name.substr(0, space)));
  CLI::App& sub =
      *parent.add_subcommand(std::string(command.name.substr(space + 1)), std::string(command.summary));
  sub.require_subcommand(command.run == nullptr ? 1 : 0);
  sub.group("Commands")->footer(fmt::format("Examples:\n{}", command.examples));
  if (const Subject& subject = command.subject; !subject.name.empty()) {
    const auto take = [&arguments](const CLI::results_t& words) {
      arguments.subjects = words;
      return true;
    };
    CLI::Option* added = sub.add_option(std::string(subject.name), take, std::string(subject.help));
    added->required(subject.required)->option_text(" ");
    if (subject.many) added->expected(1, CLI::detail::expected_max_vector_size)->allow_extra_args();
  }
  for (const OptionGroup& group : command.groups) {
    for (const Option& option : group.options) add_option(sub, group.title, option, arguments);
  }
}

// The innermost command that was named, and its words: "store list".
std::pair<const CLI::App*, std::string> chosen_command(const CLI::App& app) {
  const CLI::App* scope = &app;
  std::string name;
  while (!scope->get_subcommands().empty()) {
    scope = scope->get_subcommands().front();
    name += (name.empty() ? "" : " ") + scope->get_name();
  }
  return {scope, name};
}

// The first line of a command's examples, as the end of a message.
std::string first_example(const Command& command) {
  std::string_view examples = command.examples;
  return fmt::format("For example:\n{}", take_until(examples, "\n"));
}

// The parser's own messages say little, and not what may have been meant.
std::string usage_error(const CLI::App& app, const CLI::ParseError& error,
                        std::span<const Command> commands) {
  const auto [scope, name] = chosen_command(app);
  const auto command = std::ranges::find(commands, name, &Command::name);
  const std::string help = fmt::format("See `rooftile {}--help`.", name.empty() ? "" : name + " ");
  const std::vector<std::string> extras = app.remaining(true);
  if (extras.empty()) {
    std::string_view message = error.what();
    if (error.get_name() == "RequiredError" && command != commands.end()) {
      return fmt::format("{} is missing. {}. {}", command->subject.name, command->subject.help,
                         first_example(*command));
    }
    if (message.ends_with(" missing"))
      return fmt::format("{} needs a value. {}", take_until(message, ":"), help);
    return fmt::format("{}. {}", message, help);
  }

  const std::string& word = extras.front();
  if (name.empty() && word == "bench")
    return "`rooftile bench` comes with the Python package. Install that, and run `python -m "
           "rooftile.bench`.";
  const bool is_option = word.starts_with('-');
  std::vector<std::string> known;
  if (is_option) {
    for (const CLI::Option* option : scope->get_options()) known.push_back(option->get_name());
  } else {
    for (const CLI::App* command : scope->get_subcommands(nullptr)) known.push_back(command->get_name());
  }
  const std::string typed = word.substr(0, word.find('='));
  const auto near = near_names(typed == "--gpu" ? "--device" : typed, known);
  if (known.empty() && command != commands.end())
    return fmt::format("Unexpected argument {}. {}", quote(word), first_example(*command));
  return fmt::format("Unknown {} {}. {}", is_option ? "option" : "command", quote(word),
                     near.empty() ? help : fmt::format("Did you mean {}?", join_choices(near)));
}

// In the reverse order, as the parser takes them. `rooftile help rank` is `rooftile rank --help`.
std::vector<std::string> reversed_words(int argc, char** argv) {
  std::vector<std::string> words(argv + std::min(argc, 1), argv + argc);
  if (!words.empty() && words.front() == "help") {
    words.erase(words.begin());
    words.emplace_back("--help");
  }
  std::ranges::reverse(words);
  return words;
}

// Whether the line stops where a command must follow, as `rooftile` and `rooftile bridge` do.
bool lacks_command(const CLI::App& app) {
  return app.remaining(true).empty() && !chosen_command(app).first->get_subcommands(nullptr).empty();
}

int run(int argc, char** argv) {
  const std::vector<Command> commands = all_commands();
  CLI::App app("", "rooftile");
  app.set_version_flag("--version", fmt::format("rooftile {}", kVersion));
  app.set_help_flag("-h,--help", "Print this help");
  app.get_formatter()->column_width(36);
  app.get_formatter()->enable_footer_formatting(false);
  app.require_subcommand(1);
  Arguments arguments;
  for (const Command& command : commands) add_command(app, command, arguments);
  // After the commands, which keep the parser's own layout.
  app.formatter_fn([&](const CLI::App* /*app*/, const std::string& /*name*/, CLI::AppFormatMode /*mode*/) {
    return overview_text(commands);
  });

  try {
    app.parse(reversed_words(argc, argv));
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    if (!lacks_command(app)) return report(usage_error(app, error, commands), kExitBadInput);
    print_note(trim(app.help()));
    return kExitBadInput;
  }
  const auto command = std::ranges::find(commands, chosen_command(app).second, &Command::name);
  const Result<void> done = command->run(arguments);
  return done ? 0 : report(done.error().message, exit_status(done.error().code));
}

}  // namespace
}  // namespace rooftile::cli

int main(int argc, char** argv) {
  std::signal(SIGXFSZ, SIG_IGN);  // A limit on file size is then a failed write, like a full disk.
  std::set_terminate(rooftile::cli::end_uncaught);
  try {
    return rooftile::cli::run(argc, argv);
  } catch (const std::bad_alloc&) {
    return rooftile::cli::report_no_memory();
  } catch (const std::exception& failure) {
    return rooftile::cli::report(failure.what(), rooftile::cli::kExitFailed);
  }
}
