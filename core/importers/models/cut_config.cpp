#include "core/importers/models/cut_config.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>
#include <utility>

#include "core/base/lists.hpp"
#include "core/base/names.hpp"
#include "core/importers/models/config_json.hpp"
#include "core/io/json.hpp"

namespace rooftile::models {
namespace {

bool is_bookkeeping(std::string_view key) {
  return key.starts_with('_') || key.ends_with("_path") || key.ends_with("_dir") ||
         is_among(key, name_list("dataset", "meta", "producer", "tokenizer", "model_file_base_name"));
}

// As to the vector that it is, which spares a search for each key.
void append_member(Json& object, const std::string& key, Json value) {
  object.get_ref<Json::object_t&>().emplace_back(key, std::move(value));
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

Json thinned(const Json& value) {
  if (!value.is_structured()) return value;
  std::set<std::string> seen;
  const auto repeats = [&](std::string_view name, const Json& scheme) {
    const std::string like = without_expert_number(name);
    return !like.empty() && !seen.insert(like + dump_json(scheme, JsonLayout::compact)).second;
  };
  Json cut(value.type());
  for (const auto& item : value.items()) {
    const Json& member = item.value();
    if (value.is_array()) {
      if (!member.is_string() || !repeats(scalar_text(member), nullptr)) cut.push_back(thinned(member));
    } else if (!is_bookkeeping(item.key()) && !repeats(item.key(), member)) {
      append_member(cut, item.key(), thinned(member));
    }
  }
  return cut;
}

// Null if nothing of it is kept. A list's entries keep their places, since those number the layers.
Json kept_part(const Json& value, const std::string& path,
               const std::function<bool(const std::string&)>& keeps) {
  if (!is_section(value)) return keeps(path) ? value : Json();
  Json cut(value.type());
  bool any = false;
  for (const auto& item : value.items()) {
    const std::string& key = item.key();
    Json part = is_quantisation_key(key)
                    ? thinned(item.value())
                    : kept_part(item.value(), (path.empty() ? "" : path + ".").append(flat_key(key)), keeps);
    any = any || !part.is_null();
    if (value.is_array()) {
      cut.push_back(part.is_null() ? Json::object() : std::move(part));
    } else if (!part.is_null()) {
      append_member(cut, key, std::move(part));
    }
  }
  return any ? cut : Json();
}

}  // namespace

std::string cut_quantisation(const Json& quantisation) {
  return dump_json(thinned(quantisation), JsonLayout::compact);
}

std::string cut_config(const Json& config, const std::function<bool(const std::string& path)>& keeps) {
  return dump_json(kept_part(config, "", keeps), JsonLayout::compact);
}

}  // namespace rooftile::models
