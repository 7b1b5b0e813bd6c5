#include "core/diagnose/kernel_name.hpp"

#include <algorithm>
#include <array>
#include <initializer_list>
#include <utility>
#include <vector>

#include "core/base/escapes.hpp"
#include "core/base/strings.hpp"
#include "core/base/text.hpp"

namespace rooftile {
namespace {

constexpr std::size_t kLongestShortName = 80;

bool is_word_letter(char letter) { return letter == '_' || is_letter_or_digit(letter); }

bool has_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return contains(text, part); });
}

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, text) != words.end();
}

struct Word {
  std::string_view text;
  int depth = 0;  // Of template brackets.
};

// The identifiers and numbers before the parameter list, without namespaces and casts.
std::vector<Word> signature_words(std::string_view name) {
  std::vector<Word> words;
  int depth = 0;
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
      if (name[0] == '<') ++depth;
      if (name[0] == '>' && depth > 0) --depth;
    }
    name.remove_prefix(skipped);
  }
  return words;
}

// The function follows its return type.
std::vector<Word> from_the_function(std::string_view name) {
  std::vector<Word> words = signature_words(name);
  const auto function = std::find_if(words.rbegin(), words.rend(), [](Word word) { return word.depth == 0; });
  if (function != words.rend()) words.erase(words.begin(), function.base() - 1);
  return words;
}

bool names_an_operation(std::string_view word) {
  return has_any(word,
                 {"Functor", "_kernel_cuda", "KernelImpl", "_kernel_impl", "Ops", "_kernel", "_functor"}) &&
         !word.starts_with("gpu_kernel") &&
         !is_one_of(word, {"AUnaryFunctor", "BUnaryFunctor", "BinaryFunctor"});
}

struct Title {
  std::string_view function;
  std::string_view detail;
};

Title title_of(std::string_view name) {
  const std::vector<Word> words = from_the_function(name);
  if (words.empty()) return {};
  Title title{.function = words[0].text};
  if (words.size() > 1 && is_one_of(title.function, {"Kernel", "Kernel2", "device_kernel"})) {
    title.function = words[1].text;
  } else if (words.size() > 1 && title.function == "kernel") {
    title.detail = std::ranges::max(words, {}, [](Word word) { return word.text.size(); }).text;
  } else if (has_any(title.function, {"elementwise", "reduce_kernel"})) {
    const auto found =
        std::find_if(words.begin() + 1, words.end(), [](Word word) { return names_an_operation(word.text); });
    if (found != words.end()) title.detail = found->text;
  }
  // Tensile goes on to list every parameter after the tile.
  if (const auto tile = title.function.find("_MT"); tile != name.npos && has_any(name, {"Cijk_"})) {
    title.function = title.function.substr(0, title.function.find('_', tile + 1));
  }
  return title;
}

// Cuts between UTF-8 characters.
std::string cut_short(std::string text) {
  if (text.size() <= kLongestShortName) return text;
  std::size_t end = kLongestShortName - 1;
  while (end > 0 && is_continuation_byte(text[end])) --end;
  return text.substr(0, end) + "…";
}

bool is_signature(std::string_view name) { return has_any(name, {"(", "<", "::", "[", "Cijk_"}); }

KernelKind kind_from_name(std::string_view folded) {
  using enum KernelKind;
  if (has_any(folded, {"nccl", "rccl", "allreduce", "allgather", "crossdevicereduce"})) return communication;
  if (has_any(folded, {"amdrocclr"})) return runtime;
  if (has_any(folded, {"attention", "attn", "fmha", "flashfwd", "flashbwd", "sdpa"})) return attention;
  if (has_any(folded, {"fprop", "dgrad", "wgrad", "scudnn", "winograd", "conv2d", "convolve", "asmconv",
                       "igemmfwd", "igemmbwd", "igemmwrw", "convolution"})) {
    return convolution;
  }
  if (has_any(folded, {"gemm", "gemv", "matmul", "cijk", "nvjet", "matrixmul"})) return gemm;
  if (has_any(folded, {"softmax"})) return softmax;
  if (has_any(folded, {"layernorm", "rmsnorm", "groupnorm", "batchnorm"})) return normalisation;
  if (has_any(folded, {"crossentropy", "nllloss"})) return cross_entropy;
  if (has_any(folded, {"rotary"})) return rotary;
  if (has_any(folded, {"elementwise", "tritonpoi"})) return elementwise;
  if (has_any(folded, {"reduce", "tritonred"})) return reduction;
  return other;
}

}  // namespace

bool is_unnamed(std::string_view name) { return name.empty() || name == "kernel"; }

std::string short_kernel_name(std::string_view name) {
  const Title title = is_signature(name) ? title_of(name) : Title{};
  if (title.function.empty())
    return is_unnamed(name) ? "the kernel" : cut_short(escape_control_chars(name, true));
  std::string text(title.function);
  if (!title.detail.empty()) text += "<" + std::string(title.detail) + ">";
  return cut_short(std::move(text));
}

std::string kernel_filter(std::string_view name) {
  const Title title = is_unnamed(name) ? Title{} : title_of(name);
  return std::string((title.detail.empty() ? title.function : title.detail).substr(0, kLongestShortName));
}

std::string canonical_kernel_name(std::string_view name) {
  if (!is_signature(name)) return std::string(name.substr(0, name.size() - (name.ends_with(".kd") ? 3 : 0)));
  std::string text;
  for (const Word& word : from_the_function(name)) {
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

KernelClass classify_kernel(std::string_view name) {
  const Title title = title_of(name);
  KernelKind kind = kind_from_name(fold_name(title.function));
  if (kind == KernelKind::other) kind = kind_from_name(fold_name(name));
  const bool from_library =
      kind == KernelKind::communication || kind == KernelKind::runtime ||
      has_any(name, {"Cijk_", "nvjet_", "xmma_", "cublas", "cudnn", "miopen", "MIOpen", "ampere_", "volta_",
                     "turing_", "Kernel2<cutlass_", "at::", "pytorch_flash", "PyTorch", "gemvx", "gemv2"});
  return {.kind = kind, .from_library = from_library};
}

}  // namespace rooftile
