// The GPU tests skip illegal cases, so this makes sure that each kernel is left with those it
// needs.
#include "tests/kernels/cases.hpp"

#include <algorithm>
#include <cstdio>

#include "core/schedule.hpp"
#include "core/scratch_layout.hpp"
#include "kernels/catalogue.hpp"
#include "tests/kernels/kernel_trial.hpp"
#include "tests/support/catch.hpp"

using namespace switchblas;
using namespace switchblas::test;

TEST_CASE("Each kernel's cases reach all that its spec promises", "[kernels]") {
  const DeviceInfo device = describedDevice("h100").value();
  for (const int kernel : selectedKernels(device)) {
    const KernelSpec& spec = kernelSpecs()[kernel];
    const std::vector<Case> cases = casesFor(spec, kernel, device);
    const auto has = [&](auto property) { return std::ranges::any_of(cases, property); };
    const auto reduces = [&](Reduction reduction) {
      return has([&](const Case& c) { return c.plan.reduction == reduction; });
    };
    INFO(spec.name);
    CHECK(has([](const Case& c) { return c.problem.pointerArrays; }));
    CHECK(has([](const Case& c) { return c.problem.alignA == kFullAlignment; }));
    CHECK(has([&](const Case& c) { return c.problem.alignA == sizeOf(spec.input); }));
    CHECK(has([](const Case& c) { return c.problem.k == 0; }) == spec.universal);
    CHECK(has([](const Case& c) { return c.variant.inPanels; }) == spec.needsAlignment);
    CHECK(reduces(Reduction::cluster) == spec.reducesInCluster);
    CHECK(reduces(Reduction::twoPass) == spec.splitsK);
    CHECK(reduces(Reduction::tail) == spec.splitsK);
    const int waves = spec.persistent ? 3 : 1;
    CHECK(has([&](const Case& c) {
      return tileCount(c.problem, spec) > int64_t{waves} * tilesPerWave(spec, device);
    }));
  }
}

// Hidden: tools/check-kernels asks for it by tag.
TEST_CASE("List the selected kernels", "[.list-kernels]") {
  const std::vector<int> kernels = selectedKernels();
  for (const int kernel : kernels) std::printf("KERNEL %s\n", kernelSpecs()[kernel].name.c_str());
  CHECK(!kernels.empty());
}
