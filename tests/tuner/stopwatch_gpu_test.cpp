#include "tools/tuner/gpu_stopwatch.hpp"

#include "kernels/catalogue.hpp"
#include "tests/heuristics/fixtures.hpp"
#include "tests/support/catch.hpp"
#include "tools/harness/timer.hpp"

namespace switchblas::test {
namespace {

TEST_CASE("the tuner's short bursts agree with the benchmark's timer", "[tuner]") {
  const harness::Gpu gpu;
  const Selector selector(kernelSpecs(), gpu.device());
  const harness::PlanRunner runner(gpu);
  tuner::GpuStopwatch stopwatch(gpu);
  harness::Arena arena(gpu);
  harness::Timer timer(gpu);
  for (const int side : {128, 1024}) {
    const Problem problem = shapeOf("bf16", Layout::tn, side, side, side);
    const Plan plan = selector.choose(problem).value().plan;
    const std::array contenders{runner.contender(problem, plan)};
    const double expected = timer.race(contenders, arena.operandsFor(problem)).front();

    stopwatch.prepare(problem);
    CHECK(stopwatch.whyWrong(plan).empty());
    const Plan illegal{.kernel = plan.kernel, .band = 0};
    const std::vector<tuner::Burst> bursts{
        {plan, 8, true}, {illegal}, {{}, 8, true}, {plan, 90, true}};
    const std::vector<tuner::Reading> readings = stopwatch.time(bursts, 3);
    CAPTURE(side, expected, readings[0].microseconds, readings[3].microseconds);
    CHECK(std::abs(readings[0].microseconds / expected - 1) < 0.25);
    CHECK(mentions(readings[1].failure, "band out of range"));
    CHECK(readings[2].microseconds > 1);
    CHECK(std::abs(readings[3].microseconds / expected - 1) < 0.25);
  }
}

}  // namespace
}  // namespace switchblas::test
