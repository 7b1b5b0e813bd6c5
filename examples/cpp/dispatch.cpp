#include <iostream>
#include <rooftile/rooftile.hpp>

int main() {
  const auto gpu = rooftile::load_estimator("h100-sxm").value();
  const auto problem = rooftile::make_problem(4096, 4096, 4096, rooftile::DType::bf16);
  const auto ranking = rooftile::rank(gpu, {.problem = problem, .top = 1}).value();
  const auto& best = ranking.configs.front();
  std::cout << rooftile::config_text(best.config) << ": " << best.prediction.seconds * 1e6 << " us\n";
}
