#include "core/commands/answer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/base/choices.hpp"
#include "core/commands/request.hpp"
#include "core/commands/responders.hpp"

namespace rooftile {
namespace {

struct Responder {
  std::string_view command;
  Result<std::string> (*answer)(const Json& request);
};

// One that reads files.
struct FileResponder {
  std::string_view command;
  Result<std::string> (*answer)(const Json& request, std::span<const InputFile> streamed);
};

constexpr std::array kFileResponders{
    FileResponder{"bands", answer_bands},          //
    FileResponder{"bridge", answer_bridge},        //
    FileResponder{"diagnose", answer_diagnose},    //
    FileResponder{"recognise", answer_recognise},  //
};

constexpr std::array kResponders{
    Responder{"bound", answer_bound},      //
    Responder{"profile", answer_profile},  //
    Responder{"probe", answer_probe},      //
};

Result<std::string> respond(const Json& request, std::span<const InputFile> files, WorkloadSession& session,
                            const ParallelFor& run) {
  std::optional<Error> fault;
  const std::string command = JsonFields(request, fault).text("command");
  if (fault) return fail(*fault);
  if (find_name<WorkloadCommand>(command)) return session.answer(request, files, run);
  if (find_name<RankingCommand>(command)) return answer_ranking(request);
  std::vector<std::string> commands = all_names<RankingCommand>();
  for (const Responder& responder : kResponders) {
    if (fold_name(responder.command) == fold_name(command)) return responder.answer(request);
    commands.emplace_back(responder.command);
  }
  for (const FileResponder& responder : kFileResponders) {
    if (fold_name(responder.command) == fold_name(command)) return responder.answer(request, files);
    commands.emplace_back(responder.command);
  }
  commands.insert(commands.end(), kNames<WorkloadCommand>.begin(), kNames<WorkloadCommand>.end());
  return fail(ErrorCode::bad_input, "command",
              fmt::format("Unknown command {}. Use {}.", quote(command), join_choices(commands)));
}

}  // namespace

std::string answer_json(std::string_view request) { return answer_json_with_files(request, {}); }

std::string answer_json_with_files(std::string_view request, std::span<const InputFile> files) {
  WorkloadSession session;
  return answer_json_in_session(request, files, session, run_in_order);
}

std::string answer_json_in_session(std::string_view request, std::span<const InputFile> files,
                                   WorkloadSession& session, const ParallelFor& run) {
  return reply_json(
      parse_json(request).and_then([&](const auto& json) { return respond(*json, files, session, run); }));
}

}  // namespace rooftile
