// abi::__cxa_demangle does not serve here. A name reaches us mangled mostly because that very call failed on
// it in the profiler, on a newer type such as DF16b, or because it is cut short. And it expands each back
// reference, so that 300 hostile bytes become gigabytes. This reads a name once, and expands nothing.
#include "core/diagnose/demangle.hpp"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "core/base/strings.hpp"

namespace rooftile {
namespace {

constexpr std::size_t kLongestDemangled = 4096;

constexpr std::array<std::pair<std::string_view, std::string_view>, 20> kBuiltinTypes{{
    {"DF16b", "bf16"}, {"u6__bf16", "bf16"},   {"DF16_", "fp16"},   {"Dh", "fp16"},
    {"v", "void"},     {"b", "bool"},          {"c", "char"},       {"a", "signed char"},
    {"s", "short"},    {"h", "unsigned char"}, {"i", "int"},        {"t", "unsigned short"},
    {"l", "long"},     {"j", "unsigned"},      {"x", "long long"},  {"m", "unsigned long"},
    {"f", "float"},    {"d", "double"},        {"Dn", "nullptr_t"}, {"y", "unsigned long long"},
}};

class MangledReader {
 public:
  explicit MangledReader(std::string_view encoding) : rest_(encoding) {}

  // Empty if it has no identifier.
  std::string read() && {
    bool goes_on = true;
    while (goes_on && !rest_.empty() && text_.size() < kLongestDemangled && !is_at_parameters())
      goes_on = read_token();
    const auto open = std::ranges::count(open_, 'I');
    if (open > 0) add_argument("…");
    return has_identifier_ ? text_.append(static_cast<std::size_t>(open), '>') : "";
  }

 private:
  [[nodiscard]] bool is_at_parameters() const { return has_identifier_ && open_.empty() && rest_[0] != 'I'; }
  [[nodiscard]] bool is_in(char bracket) const { return !open_.empty() && open_.back() == bracket; }

  bool take(std::string_view token) {
    const bool found = rest_.starts_with(token);
    if (found) rest_.remove_prefix(token.size());
    return found;
  }

  void add_argument(std::string_view text) {
    if (!text_.empty() && !text_.ends_with('<')) text_ += is_qualified_ ? "::" : ", ";
    text_ += text;
    is_qualified_ = is_in('N');
  }

  bool read_identifier() {
    std::size_t length = 0;
    for (; !rest_.empty() && is_digit(rest_[0]); rest_.remove_prefix(1))
      length = std::min(length * 10 + static_cast<std::size_t>(rest_[0] - '0'), kLongestDemangled);
    const std::string_view identifier = rest_.substr(0, length);
    rest_.remove_prefix(identifier.size());
    if (identifier.starts_with("_GLOBAL__N")) return true;  // An anonymous namespace.
    add_argument(identifier);
    has_identifier_ = has_identifier_ || !identifier.empty();
    return !identifier.empty();
  }

  // "i256E", "b1E", or an enumeration's "NS_4KindE2E".
  bool read_literal() {
    const bool is_flag = rest_.starts_with('b');
    if (rest_.starts_with('_')) return false;
    if (rest_.starts_with('N')) take_until(rest_, "E");
    const std::string_view literal = take_until(rest_, "E");
    const std::size_t digits = literal.find_last_not_of("0123456789") + 1;
    const std::string value(literal.substr(digits));
    if (is_flag) add_argument(value == "0" ? "false" : "true");
    if (!is_flag) add_argument(digits == 2 && literal[1] == 'n' ? "-" + value : value);
    return !value.empty();
  }

  bool close() {
    if (open_.empty()) return false;
    if (is_in('I')) text_ += '>';
    const bool ends_arguments = is_in('I');
    open_.pop_back();
    is_qualified_ = ends_arguments && is_in('N');
    return true;
  }

  // False at what it does not read.
  bool read_token() {
    const char code = rest_[0];
    if (is_digit(code)) return read_identifier();
    for (const auto& [mangled, type] : kBuiltinTypes) {
      if (!has_identifier_ || !take(mangled)) continue;
      add_argument(type);
      return true;
    }
    rest_.remove_prefix(1);
    if (contains("NIJZ", {&code, 1})) {  // A nested name, template arguments, a pack, or a local name.
      open_.push_back(code);
      if (code == 'I') text_ += '<';
      is_qualified_ = false;
      return true;
    }
    if (code == 'E') return close();
    if (code == 'L') return open_.empty() || is_in('N') || read_literal();  // In a name, internal linkage.
    if (code == 'S' && take("t")) return true;                              // std::
    if (code == 'S' || (code == 'T' && !rest_.starts_with('n'))) {
      take_until(rest_, "_");
      if (!is_in('N') || rest_.empty() || !is_digit(rest_[0])) add_argument("…");
      return true;
    }
    return contains("PROKV", {&code, 1});  // Pointers, references and qualifiers.
  }

  std::string_view rest_;
  std::string text_;
  std::vector<char> open_;
  bool has_identifier_ = false;
  bool is_qualified_ = false;  // The next identifier continues a nested name.
};

}  // namespace

std::string demangled_name(std::string_view name) {
  const std::string text = name.starts_with("_Z") ? MangledReader(name.substr(2)).read() : "";
  return text.empty() ? std::string(name) : text;
}

}  // namespace rooftile
