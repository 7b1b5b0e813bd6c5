// Prints a line for each kind of call, for library_check.py to compare with the command line's answers.
#include <cstdio>
#include <rooftile/rooftile.hpp>
#include <vector>

#if __has_include("core/base/text.hpp") || defined(FMT_BEGIN_NAMESPACE)
#error "The library's folders or definitions have reached its user."
#endif

void print_answers(const char* device) {
  using namespace rooftile;
  const auto gpu = load_estimator(device);
  if (!gpu) {
    std::printf("%s: %s\n", gpu.error().field.c_str(), gpu.error().message.c_str());
    return;
  }
  std::printf("rooftile %s\n", std::string(kVersion).c_str());
  const RankRequest request{.problem = make_problem(300, 5120, 1536, DType::fp16), .top = 20};
  const Ranking ranking = rank(*gpu, request).value();
  for (const RankedConfig& row : ranking.configs)
    std::printf("%s/%d ", tile_text(row.config).c_str(), row.config.stages);
  std::printf("\n%.9g\n", score(*gpu, request, ranking.configs[0].config)->prediction.seconds * 1e6);
  std::vector<Config> reversed;
  for (const RankedConfig& row : ranking.configs) reversed.insert(reversed.begin(), row.config);
  const auto ranked = rank_configs(*gpu, request, reversed).value();
  for (const GivenConfig& given : ranked) std::printf("%zu ", given.index);
  std::puts("");
  std::puts(
      ask_json(
          R"({"command": "rank", "shape": "300x5120x1536", "dtype": "fp16", "device": "h100-sxm", "top": 20})")
          .c_str());
  std::puts(export_configs(*gpu, request, {})->files[0].text.c_str());
}
