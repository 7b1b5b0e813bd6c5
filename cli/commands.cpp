// The list of commands.
#include "cli/command.hpp"

namespace rooftile::cli {

std::vector<Command> all_commands() {
  return {
      rank_command(),           //
      diagnose_command(),       //
      workload_command(),       //
      bridge_command(),         //
      bridge_export_command(),  //
      bridge_run_command(),     //
      bridge_report_command(),  //
      devices_command(),        //
      probe_command(),          //
      bound_command(),          //
      bands_command(),          //
      score_command(),          //
      evaluate_command(),       //
      calibrate_command(),      //
      fit_command(),            //
      upload_command(),         //
      serve_command(),          //
      store_command(),          //
      store_list_command(),     //
      store_remove_command(),   //
      store_backup_command(),   //
      store_export_command(),   //
      schema_command(),         //
  };
}

}  // namespace rooftile::cli
