// What the JSON commands share. answer.cpp lists them.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/parallel.hpp"
#include "core/commands/report_parts.hpp"
#include "core/device/device_args.hpp"
#include "core/io/input_file.hpp"
#include "core/io/json_fields.hpp"
#include "rooftile/device/profile.hpp"

namespace rooftile {

struct EstimatorMemos;
struct WorkloadSession;

// What the last ranking prepared, for the next one on the same GPU. Each request makes its own estimator.
using KeptMemos = std::shared_ptr<const EstimatorMemos>;

// What a command gets besides its request. Those that rank can do without it.
struct Host {
  std::span<const InputFile> streamed;
  WorkloadSession* session = nullptr;
  ParallelFor run = run_in_order;
  KeptMemos* memos = nullptr;
};

// A blank request of one command: its fields to fill in, and what then gives its report as compact JSON.
struct BlankRequest {
  FieldTable& fields;
  std::function<Result<std::string>(const Host& host)> answer;  // It owns the fields.
};

struct JsonCommand {
  std::string_view name;
  std::string_view type_name;  // In the schema, of the fields that all commands with its struct read.
  BlankRequest (*blank_request)();
};

// `answer` takes a `const Args&` and a `const Host&`.
template <class Args, auto answer>
constexpr JsonCommand json_command(std::string_view name, std::string_view type_name) {
  return {name, type_name, [] {
            const auto form = std::make_shared<RequestForm<Args>>();
            return BlankRequest{form->fields, [form](const Host& host) { return answer(form->args, host); }};
          }};
}

// What a folder of core/commands adds to the module and to the schema.
struct CommandFolder {
  std::vector<JsonCommand> commands;
  std::vector<CommandReport> reports;
};

// Returns {"report": ...} or {"error": ...}.
std::string answer_command(std::span<const JsonCommand> commands, std::string_view request, const Host& host);

// Of a catalogue id or a request's own profile. `field` is to blame for a fault.
Result<Profile> find_device(const Arg<DeviceSource>& source, std::string_view field = "device");

// The same, with the overrides.
Result<Profile> find_overridden(const DeviceArgs& device);

// Small files that are part of a request.
struct FileArgs {
  std::vector<InputFile> files;

  void add_fields(FieldTable& table);

  // Those that the host streams, and then these.
  [[nodiscard]] std::vector<InputFile> all(const Host& host) const;
};

// For `map_error`, so that the message appears beside the control that the input came from.
inline auto blame(std::string_view field) {
  return [field](Error error) {
    error.field = field;
    return error;
  };
}

}  // namespace rooftile
