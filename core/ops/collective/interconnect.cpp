#include "core/ops/collective/interconnect.hpp"

#include <map>

#include "core/base/embedded.hpp"
#include "core/io/json_fields.hpp"

namespace rooftile {
namespace {

using InterconnectsById = std::map<std::string, Interconnect, std::less<>>;

Result<InterconnectsById> read_interconnects(std::string_view text) {
  const auto json = parse_json(text);
  if (!json) return fail(json.error());
  std::optional<Error> fault;
  InterconnectsById by_id;
  for (JsonFields& fields : JsonFields(**json, fault).objects("interconnects")) {
    const Interconnect link{.topology = fields.name<Topology>("topology"),
                            .bytes_per_s = fields.positive("bytes_per_s"),
                            .node_gpus = fields.count("node_gpus"),
                            .known = true};
    for (const std::string& id : fields.texts("devices")) by_id[id] = link;
  }
  if (fault) return fail(*fault);
  return by_id;
}

}  // namespace

Interconnect interconnect_of(const Gpu& gpu) {
  static const InterconnectsById by_id = read_embedded("model/interconnects.json", read_interconnects);
  // A card with fewer SMs than the catalogue's has its id with a suffix.
  for (std::string_view id = gpu.id;; id = id.substr(0, id.rfind('-'))) {
    if (const auto found = by_id.find(id); found != by_id.end()) return found->second;
    if (id.find('-') == std::string_view::npos) return {};
  }
}

}  // namespace rooftile
