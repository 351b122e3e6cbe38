// The GPU tests skip illegal cases, so this makes sure that each kernel is left with those it
// needs.
#include "tools/checker/cases.hpp"

#include <algorithm>
#include <cstdio>
#include <set>

#include "core/problem_fields.hpp"
#include "core/schedule.hpp"
#include "core/scratch_layout.hpp"
#include "kernels/catalogue.hpp"
#include "tests/kernels/kernel_trial.hpp"
#include "tests/support/catch.hpp"

using namespace switchblas;
using namespace switchblas::checker;
using namespace switchblas::test;

TEST_CASE("Each kernel's cases reach all that its spec promises", "[kernels]") {
  const DeviceInfo device = describedDevice("h100").value();
  for (const int kernel : selectedKernels(device)) {
    const KernelSpec& spec = kernelSpecs()[kernel];
    if (spec.isOneStepOfMany()) continue;
    const std::vector<Case> cases = casesFor(spec, kernel, device);
    const auto has = [&](auto property) { return std::ranges::any_of(cases, property); };
    const auto reduces = [&](Reduction reduction) {
      return has([&](const Case& c) { return c.plan.reduction == reduction; });
    };
    INFO(spec.name);
    CHECK(has([](const Case& c) { return c.problem.pointerArrays; }) ==
          (spec.fp8Mode == Fp8Mode::plain));
    CHECK(has([](const Case& c) { return c.problem.alignA == kFullAlignment; }));
    const bool isComplex = spec.form == Form::complex;
    const int elementBytes = (isComplex ? 2 : 1) * sizeOf(spec.input);
    CHECK(has([&](const Case& c) { return c.problem.alignA == elementBytes; }) ==
          (spec.isPlain() || isComplex));
    CHECK(has([](const Case& c) { return c.problem.conjugated != Conjugated::neither; }) ==
          (isComplex && spec.layout != Layout::nn));
    CHECK(has([](const Case& c) { return c.imaginary.alpha * c.imaginary.beta != 0; }) ==
          isComplex);
    CHECK(has([](const Case& c) { return c.problem.input != DataType::bf16; }) ==
          (spec.input != DataType::bf16 || spec.secondInput.has_value()));
    CHECK(has([](const Case& c) { return c.problem.scaling == Scaling::squaresOfA; }) ==
          (spec.fp8Mode == Fp8Mode::vectorsOfB));
    CHECK(has([](const Case& c) { return c.problem.fp8Output == Fp8Format::e5m2; }) ==
          (spec.fp8Mode == Fp8Mode::output && spec.input != DataType::e4m3));
    CHECK(has([](const Case& c) { return c.problem.k == 0; }) == spec.universal);
    CHECK(has([](const Case& c) { return c.variant.inPanels; }) ==
          (spec.needsAlignment && spec.isPlain()));
    CHECK(reduces(Reduction::cluster) == spec.reducesInCluster);
    CHECK(reduces(Reduction::twoPass) == spec.splitsK);
    for (const Reduction reduction : {Reduction::none, Reduction::cluster, Reduction::twoPass}) {
      std::set<DataKind> kinds;
      bool mirrors = false;
      for (const Case& c : cases) {
        if (!c.variant.hard || c.plan.reduction != reduction) continue;
        kinds.insert(c.variant.hard->kind);
        mirrors |= c.variant.hard->holder == Holder::mirrored;
      }
      const bool isOneType = spec.input != DataType::e4m3E5m2 && spec.input != DataType::e5m2E4m3;
      CHECK(kinds.size() == (reduces(reduction) ? kDataKindNames.size() : 0));
      // A thin complex kernel with a short k takes no square.
      const bool hasSquares = !isComplex || spec.limits.k >= kMaxIndex;
      CHECK(mirrors ==
            (reduces(reduction) && isOneType && hasSquares && spec.fp8Mode != Fp8Mode::squaresOfB));
    }
    const int waves = spec.persistent ? 3 : 1;
    CHECK(has([&](const Case& c) {
      return tileCount(c.problem, spec) > int64_t{waves} * tilesPerWave(spec, device);
    }));
  }
}

TEST_CASE("A kernel that folds is checked so, on even, odd and ragged counts of squares",
          "[kernels]") {
  const DeviceInfo device = describedDevice("h100").value();
  for (const int kernel : plainKernels(device)) {
    const KernelSpec& spec = kernelSpecs()[kernel];
    const int rows = spec.tile.m * spec.cluster.m;
    const int columns = spec.tile.n * spec.cluster.n;
    const int side = std::max(rows, columns);
    std::set<std::tuple<Reduction, int64_t, bool>> folds;
    bool fillsAWave = false;
    for (const Case& c : lowerTileCasesFor(kernel, device)) {
      if (!makeSchedule(c.problem, spec, c.plan).fold.isUsed()) continue;
      folds.emplace(c.plan.reduction, ceilDiv(c.problem.m, side) % 2, c.problem.m % side == 0);
      fillsAWave |= tileCount(c.problem, spec) > tilesPerWave(spec, device);
    }
    INFO(spec.name);
    const bool mayFold = spec.persistent && canFold(rows, columns);
    const size_t reductions = 1 + (spec.splitsK ? 1 : 0) + (spec.reducesInCluster ? 1 : 0);
    CHECK(folds.size() == (mayFold ? 4 * reductions : 0));
    CHECK(fillsAWave == mayFold);
  }
}

TEST_CASE("A kernel that solves meets all 16 cases of TRSM, and each kind of data", "[kernels]") {
  const DeviceInfo device = describedDevice("h100").value();
  for (const int kernel : selectedKernels(device)) {
    const KernelSpec& spec = kernelSpecs()[kernel];
    if (!spec.solves) continue;
    std::set<std::tuple<Side, Layout, Triangle, bool>> ways;
    std::set<DataKind> kinds;
    for (const Case& c : casesFor(spec, kernel, device)) {
      const Problem& p = c.problem;
      REQUIRE(whyFieldsClash(p) == "");
      ways.emplace(p.side, p.layout, p.triangle, p.unitDiagonal);
      if (c.variant.hard) kinds.insert(c.variant.hard->kind);
    }
    INFO(spec.name);
    CHECK(ways.size() == 16);
    CHECK(kinds.size() == kDataKindNames.size());
    CHECK(!protocolCasesFor(kernel, device).empty());
  }
}

// Hidden: tools/check-kernels asks for it by tag.
TEST_CASE("List the selected kernels", "[.list-kernels]") {
  const std::vector<int> kernels = selectedKernels();
  for (const int kernel : kernels) std::printf("KERNEL %s\n", kernelSpecs()[kernel].name.c_str());
  CHECK(!kernels.empty());
}

// Hidden: tools/sanitize-kernels asks for it by tag. Kernels that agree in all of these run the
// same barriers in the same order, and differ only in their sizes.
TEST_CASE("List a kernel for each protocol", "[.list-protocols]") {
  const auto protocolOf = [](const KernelSpec& spec) {
    const bool isPersistent = spec.persistent;
    const std::string_view name = spec.name;
    // Only there does the layout choose between shared memory, registers and the converter.
    const bool goesByLayout = isPersistent && spec.arithmetic == Arithmetic::tf32;
    return std::tuple(spec.family, spec.form, spec.fp8Mode, spec.arithmetic, sizeOf(spec.input),
                      isFp8(spec.input), goesByLayout ? spec.layout : std::nullopt, spec.turnsB,
                      spec.cluster.m, spec.cluster.n, spec.reducesInCluster, name.ends_with("alt"),
                      name.ends_with("swap"), isPersistent ? spec.threads : 0,
                      isPersistent && spec.tile.n >= 64, !isPersistent && name.ends_with("x1"),
                      spec.stages == 2,
                      !isPersistent && spec.stages > 1 && spec.tile.m * spec.tile.n >= 128 * 64);
  };
  std::set<decltype(protocolOf({}))> seen;
  for (const int kernel : selectedKernels()) {
    const KernelSpec& spec = kernelSpecs()[kernel];
    if (isChecked(spec) && seen.insert(protocolOf(spec)).second)
      std::printf("KERNEL %s\n", spec.name.c_str());
  }
  CHECK(!seen.empty());
}
