#include "core/gemm/exports/parameter_names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "core/base/strings.hpp"
#include "core/gemm/config.hpp"

namespace rooftile {
namespace {

struct Slot {
  Parameter parameter;
  std::string ParameterNames::* name;
  bool required;
};
constexpr std::array<Slot, 5> kSlots{{{Parameter::block_m, &ParameterNames::block_m, true},
                                      {Parameter::block_n, &ParameterNames::block_n, true},
                                      {Parameter::block_k, &ParameterNames::block_k, true},
                                      {Parameter::group_m, &ParameterNames::group_m, false},
                                      {Parameter::split_k, &ParameterNames::split_k, false}}};

// Python's keywords, then the options that Triton takes for itself; a space on both sides of each.
constexpr std::string_view kTakenNames =
    " False None True and as assert async await break class continue def del elif else except finally for"
    " from global if import in is lambda nonlocal not or pass raise return try while with yield"
    " num_warps num_stages num_ctas maxnreg matrix_instr_nonkdim waves_per_eu kpack ";

bool is_identifier(std::string_view name) {
  const auto is_part = [](char letter) { return letter == '_' || is_letter_or_digit(letter); };
  return !name.empty() && !is_digit(name.front()) && std::ranges::all_of(name, is_part);
}

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

Result<const Slot*> slot_named(std::string_view key) {
  if (const auto parameter = parse_parameter(key)) {
    const auto slot = std::ranges::find(kSlots, *parameter, &Slot::parameter);
    if (slot != kSlots.end()) return &*slot;
  }
  return fail(
      ErrorCode::bad_input, "names",
      fmt::format("\"{}\" is not a parameter that a kernel names. Name block_m, block_n, block_k, group_m "
                  "or split_k, as in block_m=BM.",
                  key));
}

Result<const Slot*> slot_at(std::size_t position) {
  if (position < kSlots.size()) return &kSlots[position];
  return fail(
      ErrorCode::bad_input, "names",
      "There are more than five names. Give those of block_m, block_n, block_k, group_m and split_k, in "
      "that order.");
}

}  // namespace

Result<ParameterNames> parse_parameter_names(std::string_view text, ParameterNames names) {
  for (std::size_t position = 0; !trimmed(text).empty(); ++position) {
    std::string_view item = take_until(text, ",");
    const std::size_t equals = item.find('=');
    const bool keyed = equals != std::string_view::npos;
    const auto slot = keyed ? slot_named(trimmed(item.substr(0, equals))) : slot_at(position);
    if (!slot) return fail(slot.error());
    item = trimmed(keyed ? item.substr(equals + 1) : item);
    names.*(*slot)->name = item == "none" ? "" : item;
  }
  return validate(names).map([&] { return names; });
}

Result<void> validate(const ParameterNames& names) {
  std::set<std::string_view> seen;
  for (const Slot& slot : kSlots) {
    const std::string& name = names.*slot.name;
    if (name.empty() && !slot.required) continue;
    const auto refuse = [&](std::string_view why) {
      return fail(
          ErrorCode::bad_input, "names",
          fmt::format("\"{}\" cannot be the name of {}: {}. Give the name in your kernel's signature.", name,
                      name_of(slot.parameter), why));
    };
    if (!is_identifier(name)) return refuse("a name is letters, digits and underscores, with no digit first");
    if (kTakenNames.find(" " + name + " ") != std::string_view::npos)
      return refuse("Python or Triton reserves it");
    if (!seen.insert(name).second) return refuse("another parameter has it");
  }
  return {};
}

}  // namespace rooftile
