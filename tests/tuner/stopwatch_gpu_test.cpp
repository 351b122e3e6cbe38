#include "tools/tuner/gpu_stopwatch.hpp"

#include <cmath>

#include "kernels/catalogue.hpp"
#include "tests/heuristics/fixtures.hpp"
#include "tests/support/catch.hpp"

namespace switchblas::test {
namespace {

TEST_CASE("the stopwatch reads legal plans and cuBLAS, and names an illegal plan's fault",
          "[tuner]") {
  const harness::Gpu gpu;
  const Selector selector(kernelSpecs(), gpu.device());
  tuner::GpuStopwatch stopwatch(gpu);
  for (const int side : {128, 1024}) {
    const Problem problem = shapeOf("bf16", Layout::tn, side, side, side);
    const Plan plan = selector.choose(problem).value().plan;
    stopwatch.prepare(problem);
    CHECK(stopwatch.whyWrong(plan).empty());
    const Plan illegal{.kernel = plan.kernel, .band = 0};
    const std::vector<tuner::Burst> bursts{
        {plan, 8, true}, {illegal}, {{}, 8, true}, {plan, 90, true}};
    const std::vector<tuner::Reading> readings = stopwatch.time(bursts, 3);
    CHECK(mentions(readings[1].failure, "band out of range"));
    for (const size_t legal : {0, 2, 3}) {
      CAPTURE(side, legal);
      CHECK(readings[legal].failure == "");
      CHECK(std::isnormal(readings[legal].microseconds));
    }
  }
}

}  // namespace
}  // namespace switchblas::test
