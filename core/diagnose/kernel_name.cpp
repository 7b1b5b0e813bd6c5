#include "core/diagnose/kernel_name.hpp"

#include <algorithm>
#include <initializer_list>
#include <utility>
#include <vector>

#include "core/base/escapes.hpp"
#include "core/base/lists.hpp"
#include "core/base/strings.hpp"
#include "core/diagnose/demangle.hpp"
#include "rooftile/base/names.hpp"

namespace rooftile {
namespace {

constexpr std::size_t kLongestShortName = 80;

bool is_word_letter(char letter) { return letter == '_' || is_letter_or_digit(letter); }

bool has_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return contains(text, part); });
}

struct Word {
  std::string_view text;
  int depth = 0;  // Of template brackets.
};

// A condition in a return type may hold comparisons, which look like brackets.
std::string_view without_enable_if(std::string_view name) {
  constexpr std::string_view kEnd = ">::type ";
  const std::size_t end = name.find(kEnd);
  const bool has_one = name.substr(0, name.find('<')).ends_with("enable_if") && end != std::string_view::npos;
  return has_one ? name.substr(end + kEnd.size()) : name;
}

// The identifiers and numbers before the parameter list, without namespaces and casts.
std::vector<Word> signature_words(std::string_view name) {
  std::vector<Word> words;
  int depth = 0;
  int parentheses = 0;  // Within template brackets, where they may hold a comparison.
  while (!name.empty()) {
    const auto length =
        static_cast<std::size_t>(std::ranges::find_if_not(name, is_word_letter) - name.begin());
    if (length > 0) {
      if (!name.substr(length).starts_with("::")) words.push_back({name.substr(0, length), depth});
      name.remove_prefix(length);
      continue;
    }
    std::size_t skipped = 1;
    for (const std::string_view noise : {"(anonymous namespace)", "<unnamed>", "(int)", "(bool)", "(long)",
                                         "(unsigned int)", "(unsigned long)", ".kd"}) {
      if (name.starts_with(noise)) skipped = noise.size();
    }
    if (skipped == 1) {
      if (depth == 0 && (name[0] == '(' || name[0] == '[') && !words.empty()) break;
      if (name[0] == '(' && depth > 0) ++parentheses;
      if (name[0] == ')' && parentheses > 0) --parentheses;
      if (name[0] == '<' && parentheses == 0) ++depth;
      if (name[0] == '>' && parentheses == 0 && depth > 0) --depth;
    }
    name.remove_prefix(skipped);
  }
  return words;
}

// The function follows its return type.
std::vector<Word> from_the_function(std::string_view name) {
  std::vector<Word> words = signature_words(without_enable_if(name));
  const auto function = std::find_if(words.rbegin(), words.rend(), [](Word word) { return word.depth == 0; });
  if (function != words.rend()) words.erase(words.begin(), function.base() - 1);
  return words;
}

bool names_an_operation(std::string_view word) {
  return has_any(word,
                 {"Functor", "_kernel_cuda", "KernelImpl", "_kernel_impl", "Ops", "_kernel", "_functor"}) &&
         !word.starts_with("gpu_kernel") &&
         !is_among(word, name_list("AUnaryFunctor", "BUnaryFunctor", "BinaryFunctor"));
}

// It only launches the kernel that it is given, or guards it against other architectures.
bool is_wrapper(std::string_view word) {
  return is_among(word, name_list("Kernel", "Kernel2", "device_kernel", "kentry")) ||
         word.starts_with("enable_sm") || word.starts_with("kernel_attr");
}

struct Title {
  std::string function;
  std::string detail;
};

Title title_of(std::string_view given) {
  const std::string name = demangled_name(given);
  std::vector<Word> words = from_the_function(name);
  if (words.empty()) return {};
  words.erase(std::remove_if(words.begin() + 1, words.end(),
                             [](Word word) {
                               return is_digit(word.text[0]) || word.text.starts_with("gfx") ||
                                      is_among(word.text, name_list("true", "false"));
                             }),
              words.end());
  auto own = std::ranges::find_if_not(words, is_wrapper, &Word::text);
  if (own == words.end()) own = words.begin();
  std::string_view function = own->text;
  std::string_view detail;
  if (words.size() > 1 && function == "kernel") {
    detail = std::ranges::max(words, {}, [](Word word) { return word.text.size(); }).text;
  } else if (words.size() > 1 && function == "trampoline_kernel") {
    detail = words[1].text;
  } else if (has_any(function, {"elementwise", "multi_tensor_apply"}) || function == "reduce_kernel") {
    const auto found =
        std::find_if(own + 1, words.end(), [](Word word) { return names_an_operation(word.text); });
    if (found != words.end()) detail = found->text;
  }
  // Tensile and cuBLAS go on to list every parameter after the tile.
  for (const auto& [library, tile] : {std::pair("Cijk_", "_MT"), std::pair("xmma_", "_tilesize")}) {
    if (contains(function, library) && contains(function, tile))
      function = function.substr(0, function.find('_', function.find(tile) + 1));
  }
  return {.function = std::string(function), .detail = std::string(detail)};
}

// Cuts between UTF-8 characters.
std::string cut_short(std::string text) {
  if (text.size() <= kLongestShortName) return text;
  std::size_t end = kLongestShortName - 1;
  while (end > 0 && is_continuation_byte(text[end])) --end;
  return text.substr(0, end) + "…";
}

bool is_signature(std::string_view name) {
  return has_any(name, {"(", "<", "::", "[", "Cijk_", "xmma_"}) || name.starts_with("_Z") ||
         name.ends_with(".kd");
}

}  // namespace

bool is_unnamed(std::string_view name) { return name.empty() || name == "kernel"; }

std::string short_kernel_name(std::string_view name) {
  const Title title = is_signature(name) ? title_of(name) : Title{};
  if (title.function.empty())
    return is_unnamed(name) ? "the kernel" : cut_short(escape_control_chars(name, true));
  return cut_short(title.detail.empty() ? title.function : title.function + "<" + title.detail + ">");
}

std::string function_name(std::string_view name) {
  return is_signature(name) ? title_of(name).function : std::string(name);
}

std::string kernel_filter(std::string_view name) {
  const Title title = is_unnamed(name) ? Title{} : title_of(name);
  return (title.detail.empty() ? title.function : title.detail).substr(0, kLongestShortName);
}

std::string canonical_kernel_name(std::string_view name) {
  if (!is_signature(name)) return std::string(name);
  const std::string plain = demangled_name(name);
  std::string text;
  for (const Word& word : from_the_function(plain)) {
    std::string_view spelt = word.text;
    if (spelt == "true") spelt = "1";
    if (spelt == "false") spelt = "0";
    if (is_digit(spelt[0])) spelt = spelt.substr(0, spelt.find_first_of("ul"));
    text.append(text.empty() ? "" : " ").append(spelt);
  }
  return text.empty() ? std::string(name) : text;
}

std::string base_kernel_name(std::string_view name) {
  const std::string canonical = canonical_kernel_name(name);
  return is_signature(name) ? canonical.substr(0, canonical.find(' ')) : canonical;
}

}  // namespace rooftile
