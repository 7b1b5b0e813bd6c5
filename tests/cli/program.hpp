// Runs the real program, as a user's shell would.
#pragma once

#include <filesystem>
#include <string>

#include "tests/support/scratch.hpp"

namespace rooftile::test {

// This build's.
std::filesystem::path program_path();

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;
};

// A scratch folder, removed afterwards, in which commands run with `rooftile` on PATH.
class Shell {
 public:
  Shell();

  [[nodiscard]] Outcome run(const std::string& command) const;

  // Standard output. Fails the test unless the command exits with 0.
  std::string output_of(const std::string& command) const;

  // Checks that the command exits with 2, prints no result, and has `says` in its message.
  void check_refused(const std::string& command, const std::string& says) const;

  void write(const std::string& name, const std::string& text) const;
  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }

 private:
  ScratchFolder scratch_;  // It holds what a command prints, too.
  std::filesystem::path folder_ = scratch_ / "work";
};

}  // namespace rooftile::test
