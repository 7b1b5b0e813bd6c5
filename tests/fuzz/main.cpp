// libFuzzer's entry points. One program holds every target, and `--target=NAME` chooses.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <random>
#include <span>

#include "core/device/catalogue.hpp"
#include "tests/fuzz/target.hpp"

namespace rooftile::fuzz {
namespace {

struct FuzzTarget {
  std::string_view name;  // Also that of its folder of seeds.
  void (*run)(std::string_view input);
};

constexpr std::array kFuzzTargets{
    FuzzTarget{"links", fuzz_links},          //
    FuzzTarget{"profilers", fuzz_profilers},  //
    FuzzTarget{"profiles", fuzz_profiles},    //
    FuzzTarget{"requests", fuzz_requests},    //
    FuzzTarget{"tables", fuzz_tables},        //
    FuzzTarget{"text", fuzz_text},            //
    FuzzTarget{"workloads", fuzz_workloads},  //
};

const FuzzTarget*& chosen_target() {
  static const FuzzTarget* target = nullptr;
  return target;
}

// The edges of each type that a number may pass through. Changing bytes seldom spells one.
constexpr auto kEdgeNumbers =
    name_list("0", "1", "-1", "3", "0.5", "255", "32767", "65536", "16777217", "2147483647", "2147483648",
              "-2147483648", "4294967296", "999999999999", "9007199254740992", "4611686018427387904",
              "9223372036854775807", "-9223372036854775808", "18446744073709551616", "1e-9", "1e-30",
              "1e-300", "5e-324", "1e15", "1e30", "1e300", "1.7e308", "-1.7e308", "1e999", "nan", "inf");

void replace_number(std::string& text, std::size_t from, std::string_view number) {
  const std::size_t digit = text.find_first_of("0123456789", from);
  if (digit == std::string::npos) return;
  const std::size_t start = text.find_last_not_of("0123456789.", digit) + 1;
  text.replace(start, text.find_first_not_of("0123456789.e", digit) - start, number);
}

void repeat_or_drop_line(std::string& text, std::size_t within, bool repeat) {
  const std::size_t start = text.rfind('\n', within) + 1;
  const std::size_t end = text.find('\n', start);
  if (end == std::string::npos) return;
  if (repeat) {
    text.insert(start, text.substr(start, end + 1 - start));
  } else {
    text.erase(start, end + 1 - start);
  }
}

}  // namespace
}  // namespace rooftile::fuzz

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

int LLVMFuzzerInitialize(const int* count, char*** words) {
  using namespace rooftile::fuzz;
  for (const FuzzTarget& target : kFuzzTargets) {
    if (std::ranges::count(std::span(*words, *count), fmt::format("--target={}", target.name)) == 0) continue;
    chosen_target() = &target;
    rooftile::builtin_catalogue();  // Or the first input would get the credit for reading it.
    return 0;
  }
  for (const FuzzTarget& target : kFuzzTargets) fmt::print(stderr, "Give --target={}\n", target.name);
  std::exit(2);
}

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  rooftile::fuzz::chosen_target()->run({reinterpret_cast<const char*>(data), size});
  return 0;
}

// Half of the changes keep a table or a JSON document well formed, so that they reach what uses its values.
std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t max_size,
                                    unsigned seed) {
  using namespace rooftile::fuzz;
  std::minstd_rand random(seed);
  const auto kind = random() % 16;
  if (kind >= 8 || size == 0) return LLVMFuzzerMutate(data, size, max_size);
  std::string text(data, data + size);
  const std::size_t place = random() % size;
  if (kind < 2) {
    repeat_or_drop_line(text, place, kind == 0);
  } else {
    replace_number(text, place, kEdgeNumbers[random() % kEdgeNumbers.size()]);
  }
  if (text.empty() || text.size() > max_size) return LLVMFuzzerMutate(data, size, max_size);
  std::ranges::copy(text, data);
  return text.size();
}
}
// NOLINTEND(readability-identifier-naming)
