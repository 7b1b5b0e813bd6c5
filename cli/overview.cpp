#include "cli/overview.hpp"

#include <fmt/format.h>

#include <string_view>

#include "core/base/lists.hpp"
#include "core/base/names.hpp"
#include "core/base/strings.hpp"

namespace rooftile::cli {
namespace {

constexpr auto kMainCommands = name_list("workload", "rank", "diagnose", "probe", "devices", "serve");

constexpr std::string_view kOverview =
    R"(Rooftile chooses GPU kernel configs and says why a kernel is slow, without running anything.

Tune the MoE kernel of vLLM or SGLang, from a model's config:
  rooftile workload config.json --device h200 --tp 8 --export vllm -o configs/

Cut a Triton GEMM's autotune list to a few configs:
  rooftile rank 4096x4096x4096 --device h100-sxm --top 5 --export triton

Find the one thing to fix in a serving trace:
  rooftile diagnose trace.json.gz config.json

Measure your GPU, and give a colleague a link to it:
  rooftile probe -o my-card.json
  rooftile upload my-card.json --to URL

Commands:
{}
More commands:
{}
Options:
  -h, --help  Print this help. `rooftile COMMAND --help` has a command's options and examples
  --version   Print the version

The Python package adds `rooftile bench`, which times configs on your GPU.

Exit status: 0 done, 1 failed, 2 bad input or usage, 3 unsupported here.
)";

}  // namespace

std::string overview_text(std::span<const Command> commands) {
  std::string main;
  std::string more;
  for (const Command& command : commands) {
    if (command.hidden || contains(command.name, " ")) continue;
    (is_among(command.name, kMainCommands) ? main : more) +=
        fmt::format("  {:<10}  {}\n", command.name, command.summary);
  }
  return fmt::format(kOverview, main, more);
}

}  // namespace rooftile::cli
