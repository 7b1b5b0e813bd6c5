#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "core/ops/gemm/family.hpp"
#include "rooftile/ops/gemm/problem.hpp"
#include "tests/support/ranking.hpp"

namespace rooftile::test {
namespace {

using Catch::Matchers::ContainsSubstring;

TEST_CASE("a size out of range names its field and the limit") {
  CHECK(validate(make_problem(0, 1, 1, DType::bf16)).error().field == "m");
  CHECK(validate(make_problem(1, -4, 1, DType::bf16)).error().field == "n");
  CHECK_THAT(validate(make_problem(1, 1, kMaxDimension + 1, DType::bf16)).error().message,
             ContainsSubstring("2,147,483,647"));

  Problem largest = make_problem(kMaxDimension, kMaxDimension, kMaxDimension, DType::bf16);
  CHECK(validate(largest));
  largest.batch = 2;
  CHECK(validate(largest).error().field == "batch");
}

TEST_CASE("experts share the rows, and each that has any brings its own B") {
  Problem problem = make_problem(10, 64, 32, DType::bf16);
  problem.groups = 4;
  CHECK(problem.rows() == 3);
  CHECK(problem.compulsory_bytes() == 2 * ((10 * 32) + (4 * 32 * 64) + (10 * 64)));
  problem.groups = 256;
  CHECK(problem.matrices() == 10);
  CHECK(problem.operations() == 2 * 10 * 64 * 32);
}

TEST_CASE("a type that the GPU lacks lists those it has, but may be converted") {
  const Gpu gpu = estimator_for("a100-sxm-80").gpu;
  Problem problem = make_problem(64, 64, 64, DType::fp8);
  CHECK_THAT(check_types(gpu, problem).error().message,
             ContainsSubstring("no fp8") && ContainsSubstring("bf16"));
  problem.dtype = DType::bf16;
  CHECK(check_types(gpu, problem));
}

}  // namespace
}  // namespace rooftile::test
