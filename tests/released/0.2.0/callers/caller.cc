// A user's program that calls every function of docs/library.md, and reads their results' fields by type.
#include <array>
#include <cassert>
#include <cstdint>
#include <rooftile/rooftile.hpp>
#include <string>
#include <vector>

using namespace rooftile;

namespace {

bool is_time(double seconds) { return seconds > 1e-7 && seconds < 1e-1; }

void check(const Prediction& time, const Fit& fit) {
  assert(is_time(time.seconds) && time.low_s < time.seconds && time.seconds < time.high_s);
  assert(time.cycles > 1000 && (time.validated || !time.basis.empty()));
  assert(!name_of(time.limiter).empty() && is_time(time.breakdown.main_loop_s) && time.waves.count >= 1);
  assert(fit.verdict != Verdict::fails && fit.shared_bytes <= fit.shared_limit_bytes && fit.threads >= 32);
}

}  // namespace

int main() {
  assert(!kVersion.empty());
  const Result<Estimator> missing = load_estimator("no-such-gpu");
  const Error& error = missing.error();
  assert(error.code == ErrorCode::unknown_device && error.field == "device" && !error.message.empty());
  const Estimator gpu = load_estimator("h100-sxm").value();
  assert(!gpu.model_version.empty() && gpu.warnings.empty());

  Problem problem = make_problem(512, 4096, 1024, DType::fp16);
  assert(problem.m == 512 && problem.n == 4096 && problem.k == 1024 && problem.batch == 1);
  assert(problem.groups == 1 && problem.b_dtype == DType::fp16 && problem.acc_dtype == DType::fp32);
  assert(problem.layout == Layout::rc && problem.scales == Scales::none && !problem.accumulate);
  problem.out_dtype = DType::bf16;
  const RankRequest request{.problem = problem,
                            .family = Family::triton,
                            .model = ModelKind::physical,
                            .kernel = {.form = KernelForm::plain, .reserved_shared_bytes = 0},
                            .pins = parse_pins("block_k=64").value(),
                            .top = 2,
                            .portfolio = false};

  const Ranking ranking = rank(gpu, request).value();
  const RankedConfig& best = ranking.configs.front();
  assert(ranking.configs.size() == 2 && ranking.candidates_scored > 2 && !ranking.answer.empty());
  assert(best.rank == 1 && best.config.block_k == 64 && !best.why.empty());
  check(best.prediction, best.fit);
  const Timed first = shortlist(gpu, request)->front();
  assert(first.config == best.config && first.seconds == best.prediction.seconds);

  const Config config{.block_m = 128,
                      .block_n = 64,
                      .block_k = 64,
                      .stages = 3,
                      .warps = 4,
                      .cluster_m = 1,
                      .cluster_n = 1,
                      .split_k = 1,
                      .group_m = 8};
  const ScoredConfig scored = score(gpu, request, config).value();
  check(scored.prediction, scored.fit);
  assert(tile_text(scored.config) == "128x64x64" && !config_text(scored.config).empty());
  assert(why_not(gpu, request, parse_pins("block_m=128,block_n=64").value())->asked.config.block_n == 64);
  const SweepPoint point = sweep_m(gpu, request, config, 4)->back();
  assert(point.m == 4 && is_time(point.best_s) && is_time(point.chosen_s.value()));
  const Cover cover = cover_tokens(gpu, request, std::array<std::int64_t, 2>{1, 512}, 0.1).value();
  assert(!cover.configs.empty() && cover.points.at(1).tokens == 512 && is_time(cover.points[1].seconds));

  const ExportOptions options{.target = ExportTarget::triton, .names = {.block_m = "BM"}};
  const ExportFile file = export_configs(gpu, request, options)->files.at(0);
  assert(file.name.ends_with(".py") && file.text.find("\"BM\"") != std::string::npos);

  const std::vector<Config> mine{config, best.config};
  assert(score_configs(gpu, request, mine)->size() == 2 && rank_configs(gpu, request, mine)->front().index == 1);
  assert(best_configs(prepare_configs(gpu, mine).value(), {.problem = problem, .top = 1})->size() == 1);

  const MoeRequest moe{.layer = {.tokens = 32, .hidden = 2048, .intermediate = 512, .experts = 16, .top_k = 2}};
  const MoeRanking experts = rank(gpu, moe).value();
  assert(is_time(experts.configs.front().prediction.seconds) && experts.load.touched() > 2);
  const AttentionLayer decode{.batch = {{.count = 32, .q_len = 1, .kv_len = 2048}},
                              .heads = 32,
                              .kv_heads = 8,
                              .head_dim = 128,
                              .v_head_dim = 128};
  assert(is_time(predict(gpu, decode)->seconds));

  const BoundRequest work{.dtype = DType::bf16, .operations = 1e11, .bytes = 1e8, .access = Access::copy};
  assert(is_time(find_bound(load_profile("h100-sxm").value(), work)->limit_s.value()));
  assert(ask_json(R"({"command": "devices"})").starts_with(R"({"report":)"));
}
