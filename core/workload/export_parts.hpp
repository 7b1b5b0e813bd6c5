// One export that is put together from those of a workload's layers, some of which may fail.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "rooftile/search/export.hpp"

namespace rooftile {

class ExportParts {
 public:
  // `prefix` goes before its files' names. If it failed, its `shapes` are left out.
  void add(Result<Export> part, const std::string& prefix, std::int64_t shapes);

  // Each sentence is kept once.
  void note(const std::string& sentence);

  // Fails with the first part's error if none gave a file. At least one was added.
  [[nodiscard]] Result<Export> finish() &&;

 private:
  Export whole_;
  std::optional<Error> refusal_;  // The first.
  std::int64_t left_out_ = 0;
};

}  // namespace rooftile
