// The request `identify`: from what a driver reports to a profile.
#include <array>

#include "core/commands/request.hpp"
#include "core/device/catalogue.hpp"
#include "core/device/identify.hpp"
#include "core/device/profile_json.hpp"

namespace rooftile {
namespace {

constexpr std::array kDriverFigures{FigureId::sms,
                                    FigureId::dram_bytes,
                                    FigureId::l2_bytes,
                                    FigureId::shared_bytes_per_block,
                                    FigureId::shared_bytes_per_sm,
                                    FigureId::threads_per_sm};

struct DriverArgs {
  Arg<std::string> name;
  Arg<std::string> arch;
  EnumArray<FigureId, Arg<std::int64_t>> figures;
  Arg<std::int64_t> clock_khz;
  Arg<std::int64_t> memory_clock_khz;
  Arg<std::int64_t> memory_bus_bits;

  void add_fields(FieldTable& table) {
    const auto positive = [](Arg<std::int64_t>& arg) { return integer_value(arg, 1, kMaxJsonInteger); };
    table.add_key("name", text_value(name), "What the driver calls the GPU");
    table.add_key("arch", text_value(arch), "The compiler's target, such as sm_90 or gfx942");
    for (const FigureId id : kDriverFigures)
      table.add_key(name_of(id), positive(figures[id]), "As the driver reports it");
    table.add_key("clock_khz", positive(clock_khz), "The highest clock");
    table.add_key("memory_clock_khz", positive(memory_clock_khz), "The memory's clock");
    table.add_key("memory_bus_bits", positive(memory_bus_bits), "The width of the memory's bus");
  }

  [[nodiscard]] DeviceFacts facts() const {
    DeviceFacts facts{.name = name.value_or(""), .arch = arch.value_or("")};
    for (const FigureId id : kDriverFigures) {
      if (figures[id]) facts.reported[id] = static_cast<double>(*figures[id]);
    }
    if (clock_khz) facts.reported[FigureId::max_clock_hz] = static_cast<double>(*clock_khz) * 1e3;
    if (memory_clock_khz && memory_bus_bits) {
      facts.reported[FigureId::dram_bytes_per_s] =
          bus_bytes_per_s(static_cast<double>(*memory_clock_khz), static_cast<double>(*memory_bus_bits));
    }
    return facts;
  }
};

constexpr json::Table<IdentifiedGpu> kIdentifyReportJson{
    "IdentifyReport",
    {{json::kInline, kVersionsJson},
     {"notice", [](auto& gpu) { return gpu.notice; }},
     {"profile", [](auto& gpu) -> auto& { return gpu.profile; }, kProfileJson}}};

Result<std::string> answer_identify(const DriverArgs& driver, const Host& /*host*/) {
  return identify_gpu(driver.facts(), builtin_catalogue()).map([](const IdentifiedGpu& gpu) {
    return kIdentifyReportJson.text(gpu, JsonLayout::compact);
  });
}

}  // namespace

CommandFolder identify_folder() {
  return {{json_command<DriverArgs, answer_identify>("identify", "DriverProperties")},
          {{"identify", &kIdentifyReportJson}}};
}

}  // namespace rooftile
