// The request `bound`.
#include "core/commands/bound/report.hpp"
#include "core/commands/request.hpp"

namespace rooftile {
namespace {

Result<std::string> answer_bound(const BoundArgs& args, const Host& /*host*/) {
  return find_device(args.device.source)
      .and_then([&](const Profile& profile) { return query_bound(profile, args); })
      .map([](const BoundReport& report) { return bound_json(report, JsonLayout::compact); });
}

}  // namespace

CommandFolder bound_folder() {
  return {{json_command<BoundArgs, answer_bound>("bound", "BoundSettings")}, bound_reports()};
}

}  // namespace rooftile
