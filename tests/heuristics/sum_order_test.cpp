// What the selector may choose under batch invariance, from the real catalogue.
#include <set>

#include "core/legality.hpp"
#include "kernels/catalogue.hpp"
#include "tests/heuristics/fixtures.hpp"
#include "tests/support/catch.hpp"

namespace switchblas::test {
namespace {

const KernelSpec& specOf(const Choice& choice) {
  return kernelSpecs()[static_cast<size_t>(choice.plan.kernel)];
}

// All that is known to decide the order of a kernel's sum.
std::string orderOf(const KernelSpec& spec) {
  std::string order = std::string(spec.family).append(nameOf(spec.arithmetic));
  if (spec.family == "simt") return order + spec.name.back();
  return spec.family == "wgmma" ? order + std::to_string(spec.tile.k) : spec.name;
}

TEST_CASE("one order of summing serves every size, batch and alignment", "[selector]") {
  const std::string deviceName = GENERATE("h100", "a100", "l40s");
  const DeviceInfo device = describedDevice(deviceName).value();
  const Selector selector(kernelSpecs(), device, {.batchInvariant = true});
  for (const char* type : {"bf16", "f16", "f32", "tf32", "f64"}) {
    for (const Layout layout : {Layout::nn, Layout::nt, Layout::tn, Layout::tt}) {
      std::set<std::string> orders;
      for (int64_t n = 1; n <= 8192; n += 1 + n / 2) {
        const Problem problem = shapeOf(type, layout, n % 3 == 0 ? 7 : 4096, n, 4096, 1 + n % 2);
        CAPTURE(deviceName, toString(problem));
        const Choice choice = selector.choose(problem).value();
        REQUIRE(supports(specOf(choice), choice.plan, problem, device));
        REQUIRE(choice.plan.splitK == 1);
        REQUIRE(choice.advice == Advice::none);
        REQUIRE(specOf(choice).arithmetic != Arithmetic::splitBf16);
        orders.insert(orderOf(specOf(choice)));
      }
      CAPTURE(deviceName, type, orders);
      CHECK(orders.size() == 1);
    }
  }
}

TEST_CASE("neither force nor lack of scratch changes the order of summing", "[selector]") {
  const KernelSpec any{.name = "any",
                       .input = DataType::bf16,
                       .tile = {32, 8, 1},
                       .sumOrder = SumOrder::inRuns,
                       .universal = true};
  const KernelSpec fast{.name = "fast",
                        .input = DataType::bf16,
                        .arithmetic = Arithmetic::tensor,
                        .tile = {64, 64, 64},
                        .sumOrder = SumOrder::warpgroupTiles,
                        .needsAlignment = true,
                        .splitsK = true};
  const std::array specs{any, fast};
  const Selector selector(specs, h100(), {.forcedKernel = 0, .batchInvariant = true});
  Problem problem = shapeOf("bf16", Layout::tn, 64, 1, 100001);
  const Plan plan = selector.choose(problem).value().plan;
  CHECK(plan.kernel == 1);
  CHECK(plan.splitK == 1);
  problem.scratchLimit = 0;
  CHECK(!selector.choose(problem));
}

}  // namespace
}  // namespace switchblas::test
