// Ctrl-C, for a command that has something to save before it stops.
#pragma once

#include <array>
#include <csignal>

namespace rooftile::cli {

// While one lives, SIGINT, SIGTERM and SIGHUP only ask the program to stop.
class StopRequests {
 public:
  StopRequests();
  StopRequests(const StopRequests&) = delete;
  StopRequests& operator=(const StopRequests&) = delete;
  ~StopRequests();

  static bool any();

 private:
  std::array<struct sigaction, 3> before_{};
};

}  // namespace rooftile::cli
