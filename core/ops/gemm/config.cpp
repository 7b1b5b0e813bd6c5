#include "rooftile/ops/gemm/config.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <vector>

#include "core/base/lists.hpp"
#include "core/base/names.hpp"
#include "core/base/strings.hpp"
#include "core/ops/gemm/pins.hpp"
#include "core/ops/gemm/triton_config.hpp"

namespace rooftile {
namespace {

// Far above what any kernel takes, and low enough that no product of them overflows.
constexpr int kMaxTileSide = 8192;
constexpr int kMaxCount = 1024;
constexpr int kMaxInstructionSide = 255;

int most_of(Parameter parameter) { return parameter <= Parameter::block_k ? kMaxTileSide : kMaxCount; }

std::optional<int> parse_count(std::string_view text, int least, int most) {
  int value = 0;
  const std::string digits(text);
  const char* last = digits.data() + digits.size();
  const auto [end, error] = std::from_chars(digits.data(), last, value);
  if (error != std::errc{} || end != last || value < least || value > most) return std::nullopt;
  return value;
}

tl::unexpected<Error> refuse(Parameter parameter, std::string_view value, std::string_view expected) {
  return fail(ErrorCode::bad_input, std::string(name_of(parameter)),
              fmt::format("{} is \"{}\". Give {}.", name_of(parameter), value, expected));
}

Result<Instruction> parse_instruction(std::string_view text) {
  if (text.empty() || text == "auto" || text == "0") return Instruction{};
  std::vector<std::uint8_t> sides;
  for (const std::string_view word : words_of(text, "xX")) {
    sides.push_back(static_cast<std::uint8_t>(parse_count(word, 1, kMaxInstructionSide).value_or(0)));
  }
  if (sides.empty() || sides.size() > 3 || std::ranges::count(sides, 0) > 0) {
    return refuse(Parameter::instruction, text, "a shape such as 16x16x16");
  }
  // One number is Triton's matrix_instr_nonkdim.
  return Instruction{.m = sides[0],
                     .n = sides[sides.size() > 1 ? 1 : 0],
                     .k = sides.size() > 2 ? sides[2] : std::uint8_t{0}};
}

// The words of a schedule that name its main loop, in the order of Mainloop.
constexpr auto kMainloopWords =
    name_list("plain", "warpspecialized", "pingpong", "cooperative", "1sm", "2sm", "compv3", "compv4", "mem");
// Words that only restate a default.
constexpr auto kSilentWords = name_list("k", "ab", "epi", "nosmem", "default", "intrawave");

Result<Schedule> parse_schedule(std::string_view text) {
  Schedule schedule;
  std::string previous;
  for (const std::string_view typed : words_of(text, "_-")) {
    const std::string word = fold_name(typed);
    if (const auto* loop = std::ranges::find(kMainloopWords, word); loop != kMainloopWords.end()) {
      schedule.mainloop = std::max(schedule.mainloop, static_cast<Mainloop>(loop - kMainloopWords.begin()));
    } else if (word == "tma" || word == "cshuffle") {
      schedule.staged_epilogue = schedule.staged_epilogue || word == "cshuffle" || previous == "epi";
    } else if (word == "stream" || word == "streamk") {
      schedule.stream_k = true;
    } else if (word == "cpasync") {
      schedule.cp_async = true;
    } else if (word == "interwave") {
      schedule.interwave = true;
    } else if (word == "persistent") {
      schedule.persistent = true;
    } else if (word == "swap") {
      schedule.swap_ab = true;
    } else if (!is_among(word, kSilentWords)) {
      return refuse(Parameter::schedule, text,
                    "one such as plain, warpspecialized_pingpong_epi_tma, "
                    "stream_k_warpspecialized_cooperative, 2sm or compv3_cshuffle");
    }
    previous = word;
  }
  return schedule;
}

// Sets `parameters` from a value such as "128x256x64". Sides after the second may be absent.
Result<void> set_sides(Pins& pins, std::string_view value, std::span<const Parameter> parameters,
                       std::string_view example) {
  const auto sides = words_of(value, "xX");
  if (sides.size() < 2 || sides.size() > parameters.size()) {
    return fail(ErrorCode::bad_input, "pins",
                fmt::format("Cannot read \"{}\". Write NAME=VALUE, or sizes such as {}.", value, example));
  }
  for (std::size_t i = 0; i < sides.size(); ++i) {
    if (auto set = set_parameter(pins, parameters[i], sides[i]); !set) return set;
  }
  return {};
}

Result<void> set_named(Pins& pins, std::string_view name, std::string_view value) {
  using enum Parameter;
  const std::string folded = fold_name(name);
  if (folded == "tile") return set_sides(pins, value, std::array{block_m, block_n, block_k}, "128x256x64");
  if (folded == "cluster") return set_sides(pins, value, std::array{cluster_m, cluster_n}, "2x1");
  if (folded == "numctas") return check_num_ctas(value);
  // Triton's options that the model does not weigh.
  if (is_among(folded, name_list("wavespereu", "kpack", "maxnreg"))) return {};
  const auto parameter = parse_parameter(name);
  if (!parameter) return fail(parameter.error());
  return set_parameter(pins, *parameter, value);
}

// Rewrites what `config_text` says in words, so that a config can be pasted as it was printed.
std::string without_prose(std::string_view text) {
  const auto words = words_of(text, " \t,");
  std::string rewritten;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string_view next = i + 1 < words.size() ? words[i + 1] : "";
    const std::string_view word = words[i];
    const bool is_named = !rewritten.empty() && (rewritten.ends_with("= ") || rewritten.ends_with(": "));
    if (word == "at") continue;
    if (!is_named && parse_count(word, 0, kMaxCount) &&
        (next.starts_with("stage") || next.starts_with("warp"))) {
      rewritten += fmt::format("{}={} ", next.starts_with("stage") ? "stages" : "warps", word);
      ++i;
    } else if ((word == "cluster" || parse_parameter(word)) &&
               word.find_first_of("=:") == std::string_view::npos && !next.empty() && next[0] != '=' &&
               next[0] != ':') {
      rewritten += fmt::format("{}= ", word);
    } else {
      const bool is_schedule =
          !is_named && word.find_first_of("=:({") == std::string_view::npos && parse_schedule(word);
      rewritten += fmt::format("{}{} ", is_schedule ? "schedule=" : "", word);
    }
  }
  return rewritten;
}

}  // namespace

Result<void> validate(const Config& config) {
  for (const Parameter parameter : all_of<Parameter>()) {
    if (field_of(parameter) == nullptr) continue;
    if (const int value = config.*field_of(parameter); value < 0 || value > most_of(parameter)) {
      return refuse(parameter, std::to_string(value),
                    fmt::format("a whole number from 1 to {}, or 0 for the family's default",
                                with_commas(most_of(parameter))));
    }
  }
  return {};
}

Result<Parameter> parse_parameter(std::string_view name) {
  using enum Parameter;
  constexpr std::array<std::pair<Parameter, std::string_view>, 8> kOtherNames{{
      {block_m, "blocksizem bm blkm bsm tilem tilesizem tm mblock"},
      {block_n, "blocksizen bn blkn bsn tilen tilesizen tn nblock"},
      {block_k, "blocksizek bk blkk bsk tilek tilesizek tk kblock"},
      {stages, "numstages"},
      {warps, "numwarps"},
      {group_m, "groupsizem gm gsm swizzle"},
      {split_k, "splitkslices sk numksplit ksplit"},
      {instruction, "matrixinstrnonkdim"},
  }};
  const std::string folded = fold_name(name);
  for (const auto& [parameter, names] : kOtherNames) {
    if (is_among(folded, words_of(names))) return parameter;
  }
  return parse_name<Parameter>(name, "parameter");
}

Result<void> set_parameter(Pins& pins, Parameter parameter, std::string_view value) {
  if (parameter == Parameter::schedule) {
    const auto schedule = parse_schedule(value);
    if (!schedule) return fail(schedule.error());
    pins.values.schedule = *schedule;
  } else if (parameter == Parameter::instruction) {
    const auto instruction = parse_instruction(value);
    if (!instruction) return fail(instruction.error());
    pins.values.instruction = *instruction;
  } else {
    const int most = most_of(parameter);
    const auto count = parse_count(value, 1, most);
    if (!count)
      return refuse(parameter, value, fmt::format("a whole number from 1 to {}", with_commas(most)));
    pins.values.*field_of(parameter) = static_cast<std::int16_t>(*count);
  }
  pins.given[parameter] = true;
  return {};
}

Result<Pins> parse_pins(std::string_view text, Pins pins) {
  if (is_triton_config(text))
    return parse_triton_config(text).map([&](const Pins& pasted) { return merge_pins(pasted, pins); });
  std::string spaced;
  for (const char letter : without_prose(with_plain_times(text)))
    spaced += letter == '=' || letter == ':' ? std::string(" = ") : std::string(1, letter);
  const auto words = words_of(spaced, " \t\r\n,;(){}[]'\"");
  for (std::size_t i = 0; i < words.size(); ++i) {
    Result<void> set;
    if (i + 1 < words.size() && words[i + 1] == "=") {
      set = set_named(pins, words[i], i + 2 < words.size() ? words[i + 2] : "");
      i += 2;
    } else if (words[i] == "ran") {
      pins.ran = true;
    } else {
      set = set_named(pins, "tile", words[i]);
    }
    if (!set) return fail(set.error().code, "pins", set.error().message);
  }
  return pins;
}

std::string schedule_text(const Schedule& schedule) {
  const Mainloop loop = schedule.mainloop;
  const bool is_ck = loop >= Mainloop::compv3;
  const bool is_hopper = loop >= Mainloop::warpspecialized && loop <= Mainloop::cooperative;
  std::string text;
  const auto add = [&](bool wanted, std::string_view word) {
    if (wanted) text += fmt::format("{}{}", text.empty() ? "" : "_", word);
  };
  add(schedule.stream_k, "stream_k");
  add(schedule.cp_async, "cpasync");
  add(is_hopper && loop != Mainloop::warpspecialized, "warpspecialized");
  add(loop != Mainloop::plain, kMainloopWords[static_cast<std::size_t>(loop)]);
  add(schedule.staged_epilogue, is_ck ? "cshuffle" : "epi_tma");
  add(!schedule.staged_epilogue && (is_ck || is_hopper), is_ck ? "default" : "epi_nosmem");
  add(schedule.interwave || is_ck, schedule.interwave ? "interwave" : "intrawave");
  add(schedule.persistent, "persistent");
  add(schedule.swap_ab, "swap_ab");
  return text;
}

std::string parameter_text(const Config& config, Parameter parameter) {
  if (parameter == Parameter::schedule) return schedule_text(config.schedule);
  if (parameter != Parameter::instruction) return fmt::format("{}", config.*field_of(parameter));
  const Instruction& shape = config.instruction;
  if (shape.m == 0) return "";
  return fmt::format("{}x{}{}", shape.m, shape.n, shape.k > 0 ? fmt::format("x{}", shape.k) : "");
}

std::string tile_text(const Config& config) {
  return fmt::format("{}x{}x{}", config.block_m, config.block_n, config.block_k);
}

std::string config_text(const Config& config) {
  std::string text = tile_text(config);
  if (config.stages > 0) text += " at " + count_of(config.stages, "stage");
  if (config.warps > 0) text += ", " + count_of(config.warps, "warp");
  if (config.cluster_m * config.cluster_n > 1)
    text += fmt::format(", cluster {}x{}", config.cluster_m, config.cluster_n);
  if (config.split_k > 1) text += fmt::format(", split-K {}", config.split_k);
  if (config.group_m > 0 && config.group_m != kDefaultGroupM)
    text += fmt::format(", group_m {}", config.group_m);
  if (config.schedule != Schedule{}) text += ", " + schedule_text(config.schedule);
  if (config.instruction.m > 0) text += ", instruction " + parameter_text(config, Parameter::instruction);
  return text;
}

}  // namespace rooftile
