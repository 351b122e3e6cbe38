// Prints the host's time to choose a plan, for a shape that is cached, one never seen, and one in a
// long cycle. It needs no GPU.
#include <fmt/format.h>

#include <memory>

#include "host_time.hpp"
#include "kernels/catalogue.hpp"
#include "runtime/switchboard.hpp"
#include "tools/tuner/sampler.hpp"

int main() {
  using namespace switchblas;
  constexpr int kShapes = 300;
  constexpr int kSeed = 1000;  // that no shipped table was tuned on
  constexpr int kRepeats = 1000;
  const std::vector<harness::Shape> shapes = tuner::sampleShapes(kShapes, kSeed);
  const auto cache = std::make_unique<PlanCache>();
  std::optional<Selector> selector;

  const double setUp =
      microsecondsOf([&] { selector.emplace(kernelSpecs(), describedDevice("h100").value()); });
  const double unseen = microsecondsOf([&] {
    for (const harness::Shape& shape : shapes)
      cache->insert(shape.problem, selector->device(), selector->choose(shape.problem).value());
  });
  int hits = 0;
  const double cached = microsecondsOf([&] {
    for (int repeat = 0; repeat < kRepeats; ++repeat) {
      for (const harness::Shape& shape : shapes)
        hits += cache->find(shape.problem, selector->device()) != nullptr;
    }
  });

  constexpr int kCycle = 20000;
  const Switchboard board({});
  const std::vector<harness::Shape> cycle = tuner::sampleShapes(kCycle, kSeed);
  const auto goRound = [&] {
    for (const harness::Shape& shape : cycle) board.choose(shape.problem, selector->device());
  };
  goRound();
  goRound();
  fmt::print(
      "Setting up the selector: {:.0f} us\n"
      "First sight of a shape: {:.1f} us\n"
      "Cached: {:.3f} us ({:.0f}% hits)\n"
      "In a cycle of {} shapes: {:.2f} us\n",
      setUp, unseen / kShapes, cached / (kShapes * kRepeats), 100.0 * hits / (kShapes * kRepeats),
      kCycle, microsecondsOf(goRound) / kCycle);
}
