#include "core/commands/answer.hpp"

#include "core/commands/calibrate/report.hpp"
#include "core/commands/devices/report.hpp"
#include "core/commands/evaluate/report.hpp"
#include "core/commands/rank/answer.hpp"
#include "core/commands/rank/moe_report.hpp"
#include "core/commands/rank/report.hpp"

namespace rooftile {

CommandFolder bands_folder();
CommandFolder bound_folder();
CommandFolder bridge_folder();
CommandFolder diagnose_folder();
CommandFolder identify_folder();
CommandFolder moe_layer_folder();
CommandFolder profile_folder();
CommandFolder recognise_folder();
CommandFolder review_folder();
CommandFolder workload_folder();

CommandFolder all_json_commands() {
  CommandFolder all;
  for (const CommandFolder& folder : {
           CommandFolder{ranking_commands(), rank_reports()},
           CommandFolder{layer_and_timing_commands(), moe_reports()},
           CommandFolder{.reports = devices_reports()},
           CommandFolder{.reports = evaluate_reports()},
           CommandFolder{.reports = calibrate_reports()},
           bound_folder(),
           profile_folder(),
           identify_folder(),
           bands_folder(),
           bridge_folder(),
           diagnose_folder(),
           recognise_folder(),
           workload_folder(),
           moe_layer_folder(),
           review_folder(),
       }) {
    all.commands.insert(all.commands.end(), folder.commands.begin(), folder.commands.end());
    all.reports.insert(all.reports.end(), folder.reports.begin(), folder.reports.end());
  }
  return all;
}

std::string ask_json(std::string_view request) { return answer_json_with_files(request, {}); }

std::string answer_json_with_files(std::string_view request, std::span<const InputFile> files) {
  WorkloadSession session;
  return answer_json_in_session(request, files, session, run_in_order);
}

std::string answer_json_in_session(std::string_view request, std::span<const InputFile> files,
                                   WorkloadSession& session, const ParallelFor& run, KeptMemos* memos) {
  return answer_command(all_json_commands().commands, request,
                        {.streamed = files, .session = &session, .run = run, .memos = memos});
}

}  // namespace rooftile
