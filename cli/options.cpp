#include "cli/options.hpp"

#include <fmt/format.h>

#include <utility>

namespace rooftile::cli {

std::vector<OptionGroup> field_options(const FieldTable& table, std::vector<OptionGroup> own) {
  std::vector<OptionGroup> groups;
  for (const RequestField& field : table.rows) {
    if (!field.has_option) continue;
    if (groups.empty() || groups.back().title != field.group) groups.push_back({.title = field.group});
    std::vector<Option>& options = groups.back().options;
    options.push_back(
        {field.option(), field.value_name, field.help, std::string(field.spellings), field.repeats});
    if (!field.negated_help.empty())
      options.push_back({field.option(), "", std::string(field.negated_help), field.negated_option()});
  }
  for (OptionGroup& group : own) groups.push_back(std::move(group));
  return groups;
}

Result<void> read_options(const Arguments& arguments, const FieldTable& table) {
  for (const RequestField& field : table.rows) {
    if (!field.has_option) continue;
    if (auto read = field.read(arguments[Flag{field.option()}]); !read) return read;
  }
  return {};
}

Result<std::int64_t> read_count(const Arguments& arguments, Flag flag, CountRange range) {
  const std::string text = arguments[flag];
  const auto count = text.empty() ? range.usual : parse_integer(text, flag.name);
  if (count && *count >= range.least && *count <= range.most) return *count;
  return fail(ErrorCode::bad_input, std::string(flag.name.substr(2)),
              fmt::format("{} is {}. Give a whole number from {} to {}.", flag.name, quote(text), range.least,
                          range.most));
}

Option force_option(std::string help) { return {kForce, "", std::move(help)}; }

Option json_option() { return {&Arguments::json, "", "Print one JSON object", "--json"}; }

}  // namespace rooftile::cli
