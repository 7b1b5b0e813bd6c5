#include "core/commands/schema.hpp"

#include "core/bands/network_json.hpp"
#include "core/bridge/sweep.hpp"
#include "core/commands/answer.hpp"
#include "core/commands/report_parts.hpp"
#include "core/commands/request_schema.hpp"
#include "core/diagnose/findings.hpp"
#include "core/importers/recognise.hpp"
#include "core/io/error_json.hpp"
#include "core/io/json_schema.hpp"
#include "core/workload/selection.hpp"
#include "rooftile/ops/moe/layer.hpp"

namespace rooftile {
namespace {

// Any other enumeration is spelt out where it is used.
void name_enumerations(json::Schema& schema) {
  schema.name<Access>("Access");
  schema.name<Bottleneck>("Bottleneck");
  schema.name<bridge::Outcome>("BridgeOutcome");
  schema.name<bridge::Acceptance>("BridgeReach");
  schema.name<CacheState>("CacheState");
  schema.name<DType>("DType");
  schema.name<Engine>("Engine");
  schema.name<Family>("Family");
  schema.name<FileKind>("FileKind");
  schema.name<KernelLimiter>("KernelLimiter");
  schema.name<Limiter>("Limiter");
  schema.name<MoePart>("MoePart");
  schema.name<NetworkKey>("NetworkKey");
  schema.name<Origin>("Origin");
  schema.name<bands::Price>("PriceKey");
  schema.name<Question>("Question");
  schema.name<ShapeKey>("ShapeKey");
  schema.name<SpillRisk>("SpillRisk");
  schema.name<Verdict>("Verdict");
}

Json report_schemas(json::Schema& schema) {
  Json reports;
  for (const CommandReport& report : all_json_commands().reports)
    reports[report.command] = schema.describe(*report.table);
  return reports;
}

Json object_schema(const char* title, const Json& properties) {
  Json object;
  object["title"] = title;
  object["type"] = "object";
  object["properties"] = properties;
  for (const auto& property : properties.items()) object["required"].push_back(property.key());
  return object;
}

}  // namespace

std::string schema_json() {
  json::Schema schema;
  name_enumerations(schema);
  Json parts;
  parts["reports"] = object_schema("Reports", report_schemas(schema));
  parts["error"] = schema.describe(kErrorJson);
  Json definitions = schema.definitions();
  parts["requests"] = object_schema("Requests", request_schemas(definitions));

  Json root;
  root["$schema"] = "https://json-schema.org/draft/2020-12/schema";
  root.update(object_schema("Protocol", parts));
  root["$defs"] = std::move(definitions);
  return dump_json(root, JsonLayout::indented);
}

}  // namespace rooftile
