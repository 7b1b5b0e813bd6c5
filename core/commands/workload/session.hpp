// The JSON requests about a workload. Planning may take long and the plan may be large, so a host can keep it
// here between requests, and fetch its rows a page at a time.
#pragma once

#include <memory>
#include <span>
#include <string>

#include "core/base/names.hpp"
#include "core/base/parallel.hpp"
#include "core/io/input_file.hpp"
#include "core/io/json.hpp"

namespace rooftile {

enum class WorkloadCommand : std::uint8_t { workload, workload_rows, workload_chart, workload_export };
constexpr auto enum_names(WorkloadCommand /*tag*/) {
  return name_list("workload", "workload_rows", "workload_chart", "workload_export");
}

// Every request is complete, so what is kept saves time and changes no answer. A request's `key` is the
// host's promise that the same key means the same files; without one, nothing is kept.
class WorkloadSession {
 public:
  Result<std::string> answer(const Json& request, std::span<const InputFile> streamed,
                             const ParallelFor& run);

 private:
  struct Kept;
  std::shared_ptr<Kept> kept_;
};

}  // namespace rooftile
