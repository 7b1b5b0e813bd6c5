#include "core/calibrate/timed_problem.hpp"

#include "core/base/splitmix.hpp"
#include "core/ops/attention/kernels.hpp"
#include "core/ops/collective/kernels.hpp"
#include "core/ops/gemm/candidates.hpp"
#include "core/ops/gemm/predict.hpp"
#include "core/ops/moe/cost/launches.hpp"
#include "core/ops/moe/kernel.hpp"
#include "core/ops/moe/predict.hpp"

namespace rooftile {
namespace {

std::uint64_t hash_of(std::initializer_list<std::int64_t> sizes, std::uint64_t hash = splitmix64(0)) {
  for (const std::int64_t size : sizes) hash = splitmix64(hash + static_cast<std::uint64_t>(size));
  return hash;
}

std::vector<Named<double>> listed_axes(Position position) { return {position.begin(), position.end()}; }

ProblemSummary summary_of(const Problem& gemm, std::uint64_t weights_key) {
  return {.format = name_of(format_of(gemm)),
          .stored_dtype = gemm.b_dtype,
          .copies = gemm.copies,
          .weights_key = weights_key,
          .shape_key = hash_of({gemm.m}, weights_key)};
}

ProblemSummary summary_of(const AttentionLayer& layer, const Gpu& /*gpu*/) {
  const std::uint64_t heads_key = hash_of({layer.heads, layer.kv_heads, layer.head_dim, layer.v_head_dim});
  const Sequences& first = layer.batch.front();
  return {.format = format_of(layer),
          .stored_dtype = layer.kv_dtype,
          .copies = layer.copies,
          .weights_key = heads_key,
          .shape_key = hash_of({first.count, first.q_len, first.kv_len}, heads_key)};
}

ProblemSummary summary_of(const Collective& collective, const Gpu& gpu) {
  const std::uint64_t key = hash_of({collective.gpus, collective.bytes});
  return {.format = format_of(interconnect_of(gpu)), .weights_key = key, .shape_key = key};
}

class TimedGemm final : public TimedProblem {
 public:
  explicit TimedGemm(const RankRequest& request) : request_(request) {}

  [[nodiscard]] const Operation& operation() const override { return gemm_operation(); }
  [[nodiscard]] ProblemSummary summary() const override {
    return summary_of(request_.problem, hash_of({request_.problem.n, request_.problem.k}));
  }
  [[nodiscard]] FittedParameters fitted(const Estimator& estimator) const override {
    return fitted_for(estimator, request_.family, request_.problem);
  }

  [[nodiscard]] Config complete(const Gpu& gpu, const Config& config) const override {
    return rules_of(request_.family).complete(desc(gpu), config);
  }
  [[nodiscard]] bool launches(const Gpu& gpu, const Config& config) const override {
    return launch_check(desc(gpu), request_.family, config).verdict != Verdict::fails;
  }

  [[nodiscard]] Launches kernels(const Estimator& estimator, std::span<Config> configs) const override {
    struct Owner {
      GemmBatches packed;
      GemmKernels kernels;
      Owner(const GemmDesc& desc, GemmBatches batches) : packed(std::move(batches)), kernels(desc, packed) {}
    };
    configs.front() = chosen(estimator, configs.front());
    const auto owner =
        std::make_shared<Owner>(desc(estimator.gpu), given_candidates(estimator, request_, configs).packed);
    return {{owner, &owner->kernels}};
  }

  [[nodiscard]] Prediction predict(const Estimator& estimator, const Config& config,
                                   ModelKind model) const override {
    RankRequest request = request_;
    request.model = model;
    return rooftile::predict(estimator, request, chosen(estimator, config));
  }
  [[nodiscard]] std::vector<Named<double>> position(const Config& config) const override {
    return listed_axes(position_of(request_.problem, config));
  }

 private:
  [[nodiscard]] GemmDesc desc(const Gpu& gpu) const {
    return {.gpu = gpu, .problem = request_.problem, .kernel = request_.kernel};
  }

  [[nodiscard]] Config chosen(const Estimator& estimator, const Config& given) const {
    if (has_known_tile(request_.family)) return given;
    const auto candidates = list_candidates(estimator, request_);
    return candidates ? candidates->configs.front() : given;
  }

  RankRequest request_;
};

class TimedMoe final : public TimedProblem {
 public:
  explicit TimedMoe(const MoeRequest& request) : request_(request), load_(expert_load(request.layer)) {}

  [[nodiscard]] const Operation& operation() const override { return moe_operation(); }
  [[nodiscard]] ProblemSummary summary() const override {
    const MoeLayer& layer = request_.layer;
    return summary_of(layer.up(), hash_of({layer.hidden, layer.intermediate, layer.experts, layer.top_k}));
  }
  [[nodiscard]] FittedParameters fitted(const Estimator& estimator) const override {
    return fitted_for(estimator, request_);
  }

  [[nodiscard]] Config complete(const Gpu& gpu, const Config& config) const override {
    return has_known_tile(request_.family) ? MoeKernel(gpu, request_).complete(config) : Config{};
  }
  [[nodiscard]] bool launches(const Gpu& gpu, const Config& config) const override {
    return MoeKernel(gpu, request_).verdict(config) != Verdict::fails;
  }

  [[nodiscard]] Launches kernels(const Estimator& estimator, std::span<Config> configs) const override {
    return launches_of(estimator, request_, load_, configs);
  }

  [[nodiscard]] Prediction predict(const Estimator& estimator, const Config& config,
                                   ModelKind /*model*/) const override {
    return rooftile::predict(estimator, request_, load_, config).total;
  }
  [[nodiscard]] std::vector<Named<double>> position(const Config& config) const override {
    return listed_axes(position_of(request_.layer, config));
  }

 private:
  MoeRequest request_;
  ExpertLoad load_;
};

// It has one kernel, and no config.
template <class Op, class OpKernels>
class TimedLibraryOp final : public TimedProblem {
 public:
  TimedLibraryOp(const Operation& operation, Op op, const Gpu& gpu)
      : operation_(&operation), op_(std::move(op)), summary_(summary_of(op_, gpu)) {}

  [[nodiscard]] const Operation& operation() const override { return *operation_; }
  [[nodiscard]] ProblemSummary summary() const override { return summary_; }
  [[nodiscard]] FittedParameters fitted(const Estimator& estimator) const override {
    return fitted_for(estimator, op_);
  }

  [[nodiscard]] Config complete(const Gpu& /*gpu*/, const Config& /*config*/) const override { return {}; }
  [[nodiscard]] bool launches(const Gpu& /*gpu*/, const Config& /*config*/) const override { return true; }

  [[nodiscard]] Launches kernels(const Estimator& estimator, std::span<Config> /*configs*/) const override {
    return {std::make_shared<OpKernels>(estimator.gpu, op_)};
  }

  [[nodiscard]] Prediction predict(const Estimator& estimator, const Config& /*config*/,
                                   ModelKind /*model*/) const override {
    return rooftile::predict(estimator, op_).value();
  }
  [[nodiscard]] std::vector<Named<double>> position(const Config& /*config*/) const override {
    return listed_axes(position_of(op_));
  }

 private:
  const Operation* operation_;
  Op op_;
  ProblemSummary summary_;
};

Result<std::shared_ptr<const TimedProblem>> timed_op(const AttentionLayer& layer, const Gpu& gpu) {
  if (const auto valid = validate(layer).and_then([&] { return check_types(gpu, layer); }); !valid)
    return fail(valid.error());
  return std::make_shared<TimedLibraryOp<AttentionLayer, AttentionKernels>>(attention_operation(), layer,
                                                                            gpu);
}

Result<std::shared_ptr<const TimedProblem>> timed_op(const Collective& collective, const Gpu& gpu) {
  if (const auto valid = validate(collective); !valid) return fail(valid.error());
  return std::make_shared<TimedLibraryOp<Collective, CollectiveKernels>>(collective_operation(), collective,
                                                                         gpu);
}

}  // namespace

Result<std::shared_ptr<const TimedProblem>> timed_problem_of(const Timing& timing, const Gpu& gpu) {
  if (timing.op) return std::visit([&](const auto& op) { return timed_op(op, gpu); }, *timing.op);
  if (timing.layer) {
    const MoeRequest request{.layer = *timing.layer, .family = timing.family, .kernel = timing.kernel};
    const auto valid = validate(request).and_then([&] { return check_types(gpu, request.layer.up()); });
    if (!valid) return fail(valid.error());
    return std::make_shared<TimedMoe>(request);
  }
  const RankRequest request{.problem = timing.problem, .family = timing.family, .kernel = timing.kernel};
  const auto valid =
      validate(request)
          .and_then([&] {
            return check_timed_gpu({.gpu = gpu, .problem = timing.problem, .kernel = timing.kernel},
                                   timing.family);
          })
          .and_then([&] { return check_types(gpu, timing.problem); });
  if (!valid) return fail(valid.error());
  return std::make_shared<TimedGemm>(request);
}

}  // namespace rooftile
