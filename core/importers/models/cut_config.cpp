#include "core/importers/models/cut_config.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>
#include <utility>

#include "core/base/lists.hpp"
#include "core/base/names.hpp"
#include "core/importers/models/config_json.hpp"
#include "core/io/json.hpp"

namespace rooftile {
namespace {

bool is_idle_key(std::string_view key) {
  const auto has_ending = [&](std::string_view ending) { return key.ends_with(ending); };
  return key.starts_with('_') || is_among(key, name_list("auto_map", "id2label", "label2id", "producer")) ||
         std::ranges::any_of(name_list("_path", "_token_id", "_version", "dropout", "_eps", "_coef"),
                             has_ending);
}

// "layers.3.mlp.experts..up_proj". Empty unless it names one expert.
std::string without_expert_number(std::string_view name) {
  constexpr std::string_view kExperts = "experts.";
  const std::size_t at = name.find(kExperts);
  if (at == std::string_view::npos) return "";
  const std::size_t start = at + kExperts.size();
  const std::size_t end = std::min(name.find_first_not_of("0123456789", start), name.size());
  return end == start ? "" : std::string(name.substr(0, start)).append(name.substr(end));
}

Json cut_value(const Json& value, ExpertNames experts) {
  if (!value.is_structured()) return value;
  std::set<std::string> seen;
  const auto repeats = [&](std::string_view name, const Json& scheme) {
    const std::string like = experts == ExpertNames::all ? "" : without_expert_number(name);
    return !like.empty() && !seen.insert(like + dump_json(scheme, JsonLayout::compact)).second;
  };
  Json cut(value.type());
  for (const auto& item : value.items()) {
    const Json& member = item.value();
    if (value.is_array()) {
      if (!member.is_string() || !repeats(member.get_ref<const std::string&>(), nullptr))
        cut.push_back(cut_value(member, experts));
    } else if (!is_idle_key(item.key()) && !repeats(item.key(), member)) {
      // As the vector that it is, which spares a search for each key.
      cut.get_ref<Json::object_t&>().emplace_back(item.key(), cut_value(member, experts));
    }
  }
  return cut;
}

}  // namespace

Result<std::string> cut_config(TextSource& source, ExpertNames experts) {
  return models::read_config_json(source).map(
      [&](const auto& json) { return dump_json(cut_value(*json, experts), JsonLayout::compact); });
}

}  // namespace rooftile
