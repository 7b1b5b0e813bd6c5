// The files of data/devices, and looking a device up.
#include "core/device/catalogue.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cmath>
#include <sstream>

#include "core/base/arithmetic.hpp"
#include "core/base/embedded.hpp"
#include "core/device/names.hpp"
#include "core/device/profile_json.hpp"
#include "rooftile/device/gpu.hpp"

namespace rooftile {
namespace {

using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::WithinRel;

Result<Profile> find(std::string_view name) { return find_profile(builtin_catalogue(), name); }

Gpu gpu_named(std::string_view name) {
  return find(name).and_then([](const Profile& profile) { return describe_gpu(profile.device); }).value();
}

TEST_CASE("the catalogue has the documented ids") {
  std::istringstream ids(
      "a100-sxm-80 h100-sxm h200 h800 h20 b200 l40s rtx2080ti rtx4090 rtx5090 mi250x-gcd mi300x mi350x "
      "mi355x "
      "gfx1250 gb10 b300 rtx-pro-6000 v100-sxm2 v100-pcie t4 a100-sxm-40 a100-pcie-40 a100-pcie-80 a10g l4 "
      "rtx3090 h100-pcie mi210 mi325x rx7900xtx rx9070xt a40 l20 l40 rtx-6000-ada rtx-a6000 "
      "rtx-pro-6000-server "
      "h100-nvl h200-nvl gh200 gh200-144 gb200 gb300 a800 a800-pcie-80 a10 h20-3e rtx3060 rtx4070 rtx4080 "
      "rtx5080 "
      "mi300a mi308x r9700 strix-halo");
  for (std::string id; ids >> id;) {
    CAPTURE(id);
    CHECK(find(id).value().device.id == id);
  }
}

TEST_CASE("each file is named after its device") {
  for (const EmbeddedFile& file : embedded_files()) {
    if (!file.path.starts_with("devices/")) continue;
    CHECK(file.path == "devices/" + read_profile(file.text).value().device.id + ".json");
  }
}

TEST_CASE("every name leads to its own device and no other") {
  for (const Profile& profile : builtin_catalogue()) {
    const Device& device = profile.device;
    std::vector<std::string> names = device.aliases;
    names.insert(names.end(), {device.id, device.name});
    if (!device.driver_name.empty()) names.push_back(device.driver_name);
    for (const std::string& name : names) {
      CAPTURE(name);
      CHECK(find(name).value().device.id == device.id);
    }
  }
}

TEST_CASE("every figure has a source, or a reason for its absence") {
  for (const Profile& profile : builtin_catalogue()) {
    for (const FigureId id : all_of<FigureId>()) {
      CAPTURE(profile.device.id, name_of(id));
      const Figure& figure = profile.device.figures[id];
      if (const auto* known = std::get_if<Known>(&figure)) {
        CHECK_FALSE(known->source.empty());
      } else {
        CHECK_FALSE(std::get<Absent>(figure).reason.empty());
        CHECK(std::get<Absent>(figure) != Absent{});  // Which would mean that the file left it out.
      }
    }
  }
}

// Catches a peak quoted at another clock, or for another number of SMs.
TEST_CASE("every peak is a unit's own number of operations a cycle") {
  for (const Profile& profile : builtin_catalogue()) {
    const Device& device = profile.device;
    const double cycles_per_s = *device.value(FigureId::sms) * *device.value(FigureId::clock_hz);
    for (const FigureId id : all_of<FigureId>()) {
      if (!name_of(id).ends_with("_ops_per_s") || !device.value(id)) continue;
      CAPTURE(device.id, name_of(id));
      const double rate = *device.value(id) / cycles_per_s;
      const auto whole = static_cast<std::int64_t>(std::round(rate));
      CHECK_THAT(rate, WithinRel(static_cast<double>(whole), 1e-3));
      CHECK(whole / alignment_of(whole) <= 3);  // A power of two, or three times one.
    }
  }
}

TEST_CASE("each device's figures agree with one another") {
  for (const Profile& profile : builtin_catalogue()) {
    CAPTURE(profile.device.id);
    const Gpu gpu = describe_gpu(profile.device).value();
    CHECK(gpu.arch.name == profile.device.arch);
    CHECK(gpu.clock_hz <= profile.device.value(FigureId::max_clock_hz).value());
    CHECK(gpu.shared_bytes_per_block <= gpu.shared_bytes_per_sm);
    CHECK(gpu.threads_per_block <= gpu.threads_per_sm);
    CHECK(gpu.sms % gpu.l2_partitions == 0);
    CHECK(gpu.l2_bytes_per_cycle < gpu.l1_bytes_per_cycle);
    CHECK(gpu.l2_bytes_per_cycle * gpu.sms * gpu.clock_hz > gpu.dram_bytes_per_s);
    CHECK(gpu.tensor_memory_columns.has_value() == (gpu.arch.best_unit == MathUnit::tcgen05));
    CHECK((gpu.max_cluster_size > 1) == (gpu.cluster_groups > 1));
    CHECK(gpu.warp_size == (gpu.arch.best_unit == MathUnit::mfma ? 64 : 32));
    CHECK(gpu.supports(gpu.default_dtype()));
    if (!gpu.llc) continue;
    CHECK(gpu.llc->bytes > gpu.l2_bytes);
    CHECK(gpu.llc->bytes_per_s > gpu.dram_bytes_per_s);
  }
}

TEST_CASE("peaks are dense, with fp32 accumulators") {
  CHECK(gpu_named("a100-sxm-80").ops_per_cycle(DType::bf16, DType::fp32) == 2048);
  CHECK(gpu_named("h100-sxm").ops_per_cycle(DType::bf16, DType::fp32) == 4096);
  CHECK(gpu_named("h20").ops_per_cycle(DType::fp8, DType::fp32) == 2048);
  CHECK(gpu_named("b200").ops_per_cycle(DType::fp4, DType::fp32) == 32768);
  CHECK(gpu_named("mi300x").ops_per_cycle(DType::fp16, DType::fp32) == 2048);
  CHECK(gpu_named("rtx4090").ops_per_cycle(DType::fp16, DType::fp32) == 512);
  CHECK(gpu_named("rtx4090").ops_per_cycle(DType::fp16, DType::fp16) == 1024);
}

TEST_CASE("a GPU supports only the types that it has units for") {
  CHECK(gpu_named("rtx2080ti").default_dtype() == DType::fp16);
  CHECK_FALSE(gpu_named("a100-sxm-80").supports(DType::fp8));
  CHECK_FALSE(gpu_named("mi355x").supports(DType::tf32));
  CHECK(gpu_named("l40s").supports(DType::fp64));  // On the vector units.
}

TEST_CASE("the MI250X is one die") {
  const Gpu gpu = gpu_named("mi250x-gcd");
  CHECK(gpu.sms == 110);
  CHECK(gpu.dram_bytes == 64 * 0x1p30);
  for (const auto* name : {"mi250x", "AMD Instinct MI250X"})
    CHECK(find(name).value().device.name == "MI250X (one die)");
}

TEST_CASE("a card has the memory that its driver reports, not the size that it is sold as") {
  for (const auto& [id, mib] : {std::pair("h100-sxm", 81'559),
                                {"h200", 143'771},
                                {"b200", 183'359},
                                {"a100-sxm-80", 81'920},
                                {"l40s", 46'068},
                                {"mi300x", 196'608}}) {
    CAPTURE(id);
    CHECK(gpu_named(id).dram_bytes == mib * 0x1p20);
  }
}

TEST_CASE("a lookup ignores case and punctuation") {
  CHECK(find("H100_SXM").value().device.id == "h100-sxm");
  CHECK(find("NVIDIA_H100_80GB_HBM3").value().device.id == "h100-sxm");
  CHECK(find("RTX 4090").value().device.id == "rtx4090");
}

TEST_CASE("an unknown or ambiguous name is an error that lists near ones") {
  const Error ambiguous = find("h100").error();
  CHECK(ambiguous.code == ErrorCode::unknown_device);
  CHECK(ambiguous.field == "device");
  CHECK_THAT(ambiguous.message, ContainsSubstring("h100-pcie") && ContainsSubstring("h100-sxm"));
  CHECK_THAT(find("abacus").error().message,
             ContainsSubstring("`rooftile probe`") && !ContainsSubstring("Did you mean"));
  for (const auto* name : {"mi350", "NVIDIA A100", "NVIDIA", "RTX 4070 Ti", "RTX 3060 Laptop GPU"})
    CHECK_FALSE(find(name));
  CHECK_FALSE(find(""));
  CHECK_FALSE(find("--"));
}

TEST_CASE("a card answers to the names that its drivers print") {
  for (const auto& [name, id] : {std::pair("NVIDIA H100 NVL", "h100-nvl"),
                                 {"NVIDIA GH200 480GB", "gh200"},
                                 {"NVIDIA GH200 144G HBM3e", "gh200-144"},
                                 {"NVIDIA A800-SXM4-80GB", "a800"},
                                 {"NVIDIA A10", "a10"},
                                 {"NVIDIA H20-3e", "h20-3e"},
                                 {"NVIDIA RTX 6000 Ada Generation", "rtx-6000-ada"},
                                 {"NVIDIA RTX PRO 6000 Blackwell Server Edition", "rtx-pro-6000-server"},
                                 {"GeForce RTX 3060", "rtx3060"},
                                 {"AMD Instinct MI300X VF", "mi300x"},
                                 {"AMD Instinct MI308X OAM", "mi308x"},
                                 {"AMD Instinct MI308X HF", "mi308x"},
                                 {"AMD Instinct MI325X VF", "mi325x"},
                                 {"AMD Instinct MI350 OAM", "mi350x"},
                                 {"AMD Instinct MI355X VF", "mi355x"},
                                 {"MI300A_A1", "mi300a"},
                                 {"AMD Radeon AI PRO R9700", "r9700"},
                                 {"Radeon 8060S Graphics", "strix-halo"}}) {
    CAPTURE(name);
    CHECK(find(name).value().device.id == id);
  }
  CHECK(find("AMD Instinct MI300X HF").value().device.driver_name == "AMD Instinct MI300X HF");
}

TEST_CASE("an unknown name suggests cards of its own generation, the nearest first") {
  for (const auto& [name, first] : {std::pair("NVIDIA GeForce RTX 4060 Ti", "rtx4070"),
                                    {"rtx3080", "rtx3090"},
                                    {"RTX 5070", "rtx5080"},
                                    {"Quadro RTX 4000", "rtx2080ti"},
                                    {"NVIDIA RTX 5000 Ada Generation", "rtx4090"},
                                    {"NVIDIA RTX A5000", "rtx-a6000"},
                                    {"NVIDIA A30", "a40"},
                                    {"NVIDIA L2", "l4"},
                                    {"b100", "b200"},
                                    {"AMD Instinct MI250", "mi250x-gcd"},
                                    {"AMD Radeon RX 7800 XT", "rx7900xtx"},
                                    {"AMD Radeon RX 9060 XT", "rx9070xt"},
                                    {"gfx950", "mi355x"}}) {
    CAPTURE(name);
    CHECK(suggest_devices(builtin_catalogue(), name).at(0) == first);
  }
  for (const std::string& id : suggest_devices(builtin_catalogue(), "rtx4060"))
    CHECK(gpu_named(id).arch.name == "sm_89");
}

TEST_CASE("the figures that datasheets misstate are the cards' own") {
  CHECK(gpu_named("h200").l2_bytes == 60 << 20);
  CHECK(gpu_named("b200").dram_bytes_per_s == 7.7e12);
  CHECK(gpu_named("b300").power_watts == 1100);
  CHECK(gpu_named("rtx5090").clock_hz > 2.8e9);
}

}  // namespace
}  // namespace rooftile
