// A second operation, defined here alone and from core/model's headers alone.
#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>
#include <nlohmann/json.hpp>

#include "core/device/catalogue.hpp"
#include "core/model/features.hpp"
#include "core/model/model_json.hpp"
#include "core/model/occupancy.hpp"
#include "core/model/predict.hpp"
#include "core/model/scorer.hpp"

namespace rooftile::test {
namespace {

using Catch::Matchers::WithinRel;

constexpr auto kElementwiseParameters = with_shared_parameters(std::to_array<ParameterSpec>(
    {{"index_flops", "FLOP/element", Transform::log, 2, 0.5, Varies::software}}));

const Operation& elementwise_operation() {
  static const Operation operation{
      .parameters = kElementwiseParameters, .problem_features = {"log_elements"}, .axes = {"elements"}};
  return operation;
}

// y = f(x) in fp32. The candidates have 1,024 elements a block, then 2,048, and so on.
class Unary final : public Kernels {
 public:
  Unary(const Gpu& gpu, float elements, float exponentials = 0)
      : inputs_(model_inputs(gpu, {.math_dtype = DType::fp32, .compulsory_bytes = 8.0 * elements})),
        elements_(elements),
        exponentials_(exponentials) {}

  [[nodiscard]] const ModelInputs& inputs() const override { return inputs_; }
  [[nodiscard]] std::size_t count() const override { return kLanes; }
  void problem_features(std::span<float> values) const override { values[0] = rough_log2(elements_)[0]; }

  void describe(std::span<const float> parameters, std::span<Work> work) const override {
    const Parameters<kElementwiseParameters> p(parameters);
    Lanes tile = 0;
    for (std::size_t lane = 0; lane < kLanes; ++lane) tile.set(lane, static_cast<float>(1024 << lane));
    const Lanes blocks = ceil(elements_ / tile);
    const Grid grid{.tiles_m = blocks, .tiles_n = 1, .blocks = blocks, .steps = 1};
    const float bytes = 4 * elements_;
    work[0] = {.block = &block_,
               .grid = grid,
               .occupancy = occupancy_of(inputs_.machine, block_, grid),
               .step = {.vector_flops = p["index_flops"] * tile,
                        .special_ops = exponentials_ * tile,
                        .l2_bytes = 4 * tile,
                        .issued_bytes = 4 * tile},
               .outside_loop = {.store_bytes = 4 * tile},
               .dram = {.requested_bytes = bytes,
                        .read_bytes = bytes,
                        .effective_read_bytes = bytes,
                        .write_bytes = bytes}};
  }

 private:
  ThreadBlock block_{.cluster_size = 1,
                     .stages = 1,
                     .warps = 4,
                     .math_warps = 4,
                     .shared_bytes = 1,
                     .tensor_memory_columns = 1,
                     .registers = 32,
                     .register_limit = 255};
  ModelInputs inputs_;
  float elements_;
  float exponentials_;
};

struct ElementwiseBench {
  Gpu gpu = describe_gpu(find_profile(builtin_catalogue(), "l40s").value().device).value();
  Model model = [] {
    Model priors = unfitted_model(elementwise_operation());
    priors.spreads.foreign = 0.25;
    return priors;
  }();

  [[nodiscard]] FittedParameters fitted() const {
    return select_parameters(model, gpu, {.family = "eager", .format = "fp32"});
  }

  [[nodiscard]] Prediction time(const FittedParameters& parameters, float elements,
                                float exponentials = 0) const {
    const std::array position{Named<double>{"elements", elements}};
    return predict(parameters, gpu, Unary(gpu, elements, exponentials), {.position = position});
  }
};

TEST_CASE_METHOD(ElementwiseBench, "another operation gets a time, a range and a limiter") {
  constexpr float kElements = 0x1p28F;
  const double roofline_s = 8.0 * kElements / gpu.dram_bytes_per_s;
  const Prediction copy = time(fitted(), kElements);
  CHECK(copy.limiter == Limiter::dram);
  CHECK((copy.seconds > roofline_s && copy.seconds < 1.5 * roofline_s));
  CHECK((copy.low_s >= 0.999 * roofline_s && copy.low_s < copy.seconds));
  CHECK_THAT(copy.high_s, WithinRel(1.25 * copy.seconds));
  CHECK(copy.waves.blocks_per_sm == gpu.threads_per_sm / 128);
  CHECK(copy.basis.kind == Basis::Kind::untimed_family);
  CHECK(copy.basis.text() == "Physics alone: no eager kernel was timed on any GPU.");

  CHECK(time(fitted(), 1 << 10).limiter == Limiter::launch);
  const Prediction heavy = time(fitted(), kElements, 400);
  CHECK(heavy.limiter == Limiter::matrix);
  CHECK(heavy.seconds > 400.0 * kElements / (16 * gpu.sms * gpu.clock_hz));
}

TEST_CASE_METHOD(ElementwiseBench, "another operation's candidates are ranked") {
  // Only the smallest tile gives most SMs a block.
  std::vector<float> seconds;
  time_all(fitted(), Unary(gpu, 1 << 17), seconds);
  CHECK(seconds.front() < std::ranges::min(std::span(seconds).subspan(1)));
}

TEST_CASE_METHOD(ElementwiseBench, "another operation is calibrated by its own names") {
  FittedParameters calibrated = fitted();
  REQUIRE(apply_calibration({.timings = 30,
                             .constants = {{"index_flops", 900},
                                           {"spread", 0.05},
                                           {"least_elements", 1e6},
                                           {"most_elements", 1e7}}},
                            calibrated));
  const Prediction inside = time(calibrated, 5e6);
  CHECK(inside.seconds > 1.5 * time(fitted(), 5e6).seconds);
  CHECK(inside.basis.kind == Basis::Kind::calibrated);
  CHECK_THAT(inside.high_s, WithinRel(1.05 * inside.seconds));
  CHECK(time(calibrated, 1e9).basis.kind == Basis::Kind::outside_calibration);

  for (const char* of_the_gemm : {"split_cost", "least_m"})
    CHECK_FALSE(apply_calibration({.constants = {{of_the_gemm, 2}}}, calibrated));
}

TEST_CASE_METHOD(ElementwiseBench, "a model's file names its correction's inputs") {
  const std::vector<std::string_view> names = kernel_feature_names(elementwise_operation());
  // A file whose correction scales DRAM's time by one of the kernel's features alone.
  const auto file_reading = [&](std::string_view feature) {
    const std::size_t inputs = 1 + names.size();
    const auto input = static_cast<std::size_t>(1 + (std::ranges::find(names, feature) - names.begin()));
    const Box everywhere{.low = std::vector<float>(inputs, -256), .high = std::vector<float>(inputs, 256)};
    Layer layer{.weights = std::vector<float>(inputs * kHeads), .biases = std::vector<float>(kHeads)};
    layer.weights[(input * kHeads) + static_cast<std::size_t>(Head::dram)] = 1;
    model.corrections["eager"] = {.bound = 2, .problem_inputs = 1, .trained = everywhere, .layers = {layer}};
    const LevelKeys keys = level_keys("eager", "fp32", gpu.arch);
    for (const Tier tier : {Tier::format, Tier::port, Tier::kernels}) {
      model.levels[keys[tier]] = {};
      model.corrections["eager"].conditions[keys[tier]] = std::vector<float>(kHeads);
    }
    model.timed_gpus = {{.family = "eager",
                         .format = "fp32",
                         .device_id = gpu.id,
                         .device_name = gpu.name,
                         .arch = gpu.arch,
                         .fp16_flops_per_cycle = gpu.ops_per_cycle(DType::fp16, DType::fp32),
                         .sms = gpu.sms,
                         .clock_hz = gpu.clock_hz,
                         .dram_bytes_per_s = gpu.dram_bytes_per_s,
                         .timed = everywhere}};
    return Json::parse(write_model(model));
  };
  const auto read = [](const Json& file) { return read_model(elementwise_operation(), file.dump()); };

  Json of_the_gemm = file_reading("log_warps");
  of_the_gemm["kernel_features"][0] = "log_block_m";
  CHECK(read(of_the_gemm).error().message.find("kernel_features") != std::string::npos);

  model = read(file_reading("log_stages")).value();  // Zero, for one stage.
  CHECK(time(fitted(), 0x1p28F).breakdown.correction_s == 0);
  model = read(file_reading("log_warps")).value();
  const Prediction corrected = time(fitted(), 0x1p28F);
  CHECK(corrected.breakdown.correction_s > 0.3 * corrected.seconds);
  CHECK(corrected.basis.evidence() == Evidence::this_gpu);
}

}  // namespace
}  // namespace rooftile::test
