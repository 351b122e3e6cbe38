// The kernel that a split gets among several streams, on the real catalogue and tables.
#include "core/schedule.hpp"
#include "kernels/catalogue.hpp"
#include "methods/methods.hpp"
#include "tests/heuristics/fixtures.hpp"
#include "tests/support/catch.hpp"

namespace switchblas::test {
namespace {

TEST_CASE("A kernel for several streams has fewer blocks and the same scratch", "[selector]") {
  const Selector selector(kernelSpecs(), h100());
  const Layout layout = GENERATE(Layout::nn, Layout::nt, Layout::tn);
  int offered = 0;
  for (int64_t m = 64; m <= 640; m += 32) {
    for (int64_t n = 32; n <= 512; n += 24) {
      const Problem problem = shapeOf("bf16", layout, m, n, 20000);
      const Choice choice = selector.choose(problem).value();
      if (!choice.kernelSideBySide) continue;
      ++offered;
      Plan plan = choice.plan;
      plan.kernel = *choice.kernelSideBySide;
      CAPTURE(toString(problem), toString(plan, kernelSpecs()));
      REQUIRE(whyIllegal(kernelSpecs(), plan, problem, h100()).empty());
      const Recipe wide = recipeOf(kernelSpecs(), plan, problem);
      CHECK(wide.spec->sumOrder == choice.spec->sumOrder);
      CHECK(tileCount(problem, *wide.spec) < tileCount(problem, *choice.spec));
      CHECK(wide.scratch.bytes() == choice.scratch.bytes());
    }
  }
  CHECK(offered > 10);
}

TEST_CASE("A forced kernel stays among several streams", "[selector]") {
  const Problem problem = shapeOf("bf16", Layout::tn, 256, 256, 20000);
  const auto kernel = findKernel(kernelSpecs(), "sm90_wgmma_bf16_tn_64x64x64_s12");
  const Choice choice =
      Selector(kernelSpecs(), h100(), {.forcedKernel = kernel}).choose(problem).value();
  REQUIRE((choice.plan.kernel == kernel && choice.plan.splitK > 1));
  CHECK_FALSE(choice.kernelSideBySide.has_value());
}

}  // namespace
}  // namespace switchblas::test
