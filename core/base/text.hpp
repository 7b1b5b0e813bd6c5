// Small pieces of the sentences that the core writes.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace rooftile {

// Lower case, letters and digits only, so that "H100 SXM" and "h100-sxm" compare equal.
std::string fold_name(std::string_view name);

// "147,456"
std::string with_commas(std::int64_t value);

// As fmt writes "{:.Nf}", and several times as fast. `decimals` is from 0 to 3.
std::string fixed_point(double value, int decimals);

// "1 wave", "1,024 waves"
std::string count_of(std::int64_t count, std::string_view noun);

// For the sentences of every ranking, where parsing a format would cost more than the model does.
std::string concatenate(std::initializer_list<std::string_view> parts);

// Three significant digits at most, in the unit that suits: "8.4 µs", "190 µs", "1.25 ms".
std::string format_duration(double seconds);

// "a", "a or b", "a, b or c"
std::string join_choices(std::span<const std::string> choices, std::string_view last_word = "or");

// The few of `names` that `wanted` most resembles, nearest first; empty if none does.
std::vector<std::string> near_names(std::string_view wanted, std::span<const std::string> names);

}  // namespace rooftile
