#include "core/ops/gemm/pins.hpp"

#include <algorithm>

namespace rooftile {
namespace {

bool agree(const Config& config, const Config& pinned, Parameter parameter) {
  if (parameter == Parameter::schedule) return config.schedule == pinned.schedule;
  if (parameter != Parameter::instruction) return config.*field_of(parameter) == pinned.*field_of(parameter);
  const Instruction& wanted = pinned.instruction;
  return config.instruction.m == wanted.m && config.instruction.n == wanted.n &&
         (wanted.k == 0 || config.instruction.k == wanted.k);
}

}  // namespace

void copy_parameter(const Config& from, Parameter parameter, Config& to) {
  if (parameter == Parameter::schedule) {
    to.schedule = from.schedule;
  } else if (parameter == Parameter::instruction) {
    to.instruction = from.instruction;
  } else {
    to.*field_of(parameter) = from.*field_of(parameter);
  }
}

Pins merge_pins(Pins pins, const Pins& others) {
  for (const Parameter parameter : all_of<Parameter>()) {
    if (pins.given[parameter] || !others.given[parameter]) continue;
    copy_parameter(others.values, parameter, pins.values);
    pins.given[parameter] = true;
  }
  return pins;
}

bool keep_pinned(const Pins& pins, std::vector<Config>& configs) {
  bool overwritten = false;
  for (const Parameter parameter : all_of<Parameter>()) {
    if (!pins.given[parameter]) continue;
    const auto differs = [&](const Config& config) { return !agree(config, pins.values, parameter); };
    if (std::ranges::all_of(configs, differs)) {
      for (Config& config : configs) copy_parameter(pins.values, parameter, config);
      overwritten = true;
    } else {
      std::erase_if(configs, differs);
    }
  }
  return overwritten;
}

Result<void> check_no_pins(const Pins& pins) {
  if (pins.empty()) return {};
  return fail(ErrorCode::bad_input, "pins",
              "A library chooses its own tile, so nothing can be pinned. Remove the pins, or choose "
              "another family.");
}

}  // namespace rooftile
