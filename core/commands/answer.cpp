#include "core/commands/answer.hpp"

#include "core/commands/rank/answer.hpp"

namespace rooftile {

// Each is defined in its command's folder or file.
JsonCommand bands_json_command();
JsonCommand bound_json_command();
JsonCommand bridge_json_command();
JsonCommand diagnose_json_command();
JsonCommand probe_json_command();
JsonCommand profile_json_command();
JsonCommand recognise_json_command();

std::vector<JsonCommand> json_commands() {
  std::vector<JsonCommand> commands = ranking_commands();
  commands.insert(commands.end(), {
                                      bound_json_command(),
                                      profile_json_command(),
                                      probe_json_command(),
                                      bands_json_command(),
                                      bridge_json_command(),
                                      diagnose_json_command(),
                                      recognise_json_command(),
                                  });
  for (const JsonCommand& command : workload_commands()) commands.push_back(command);
  return commands;
}

std::string answer_json(std::string_view request) { return answer_json_with_files(request, {}); }

std::string answer_json_with_files(std::string_view request, std::span<const InputFile> files) {
  WorkloadSession session;
  return answer_json_in_session(request, files, session, run_in_order);
}

std::string answer_json_in_session(std::string_view request, std::span<const InputFile> files,
                                   WorkloadSession& session, const ParallelFor& run) {
  return answer_command(json_commands(), request, {.streamed = files, .session = &session, .run = run});
}

}  // namespace rooftile
