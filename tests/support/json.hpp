// Asking the core as the page does.
#pragma once

#include <catch2/catch_test_macros.hpp>
#include <nlohmann/json.hpp>

#include "core/commands/answer.hpp"
#include "core/io/json.hpp"

namespace rooftile::test {

// `changes` are laid over a ranking of 4096x4096x4096 on the H100.
inline Json ask(const Json& changes) {
  Json request{{"command", "rank"}, {"device", "h100-sxm"}, {"m", 4096}, {"n", 4096}, {"k", 4096}};
  request.merge_patch(changes);
  return Json::parse(ask_json(request.dump()));
}

inline Json report(const Json& changes = Json::object()) {
  Json answer = ask(changes);
  if (answer.contains("error")) FAIL(answer.dump());
  return answer.at("report");
}

}  // namespace rooftile::test
