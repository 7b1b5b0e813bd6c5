// The list of commands.
#include "cli/command.hpp"

namespace rooftile::cli {

// Each is defined in the file of its name, which the unity build may put first.
// NOLINTBEGIN(readability-redundant-declaration)
Command rank_command();
Command diagnose_command();
Command workload_command();
Command bridge_command();
Command bridge_export_command();
Command bridge_run_command();
Command bridge_report_command();
Command devices_command();
Command probe_command();
Command bound_command();
Command bands_command();
Command score_command();
Command schema_command();
Command evaluate_command();
Command calibrate_command();
Command fit_command();
Command upload_command();
Command serve_command();
Command store_command();
Command store_list_command();
Command store_remove_command();
Command store_backup_command();
Command store_export_command();
// NOLINTEND(readability-redundant-declaration)

std::vector<Command> all_commands() {
  return {
      workload_command(),       //
      rank_command(),           //
      diagnose_command(),       //
      probe_command(),          //
      devices_command(),        //
      serve_command(),          //
      score_command(),          //
      evaluate_command(),       //
      calibrate_command(),      //
      bound_command(),          //
      upload_command(),         //
      store_command(),          //
      store_list_command(),     //
      store_remove_command(),   //
      store_backup_command(),   //
      store_export_command(),   //
      bridge_command(),         //
      bridge_export_command(),  //
      bridge_run_command(),     //
      bridge_report_command(),  //
      bands_command(),          //
      fit_command(),            //
      schema_command(),         //
  };
}

}  // namespace rooftile::cli
