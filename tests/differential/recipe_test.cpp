// The differential tester's cases, without a GPU: the library must take each of them as meant.
#include "tests/differential/recipe.hpp"

#include <set>

#include "core/legality.hpp"
#include "core/problem_fields.hpp"
#include "core/typical_call.hpp"
#include "heuristics/decide.hpp"
#include "kernels/catalogue.hpp"
#include "methods/methods.hpp"
#include "tests/kernels/kernel_trial.hpp"
#include "tests/support/catch.hpp"
#include "tools/harness/triangular_call.hpp"

namespace switchblas::test {
namespace {

using namespace checker;

TEST_CASE("Drawn cases repeat, suit their forced kernel, and reach every entry", "[differential]") {
  const DeviceInfo device = describedDevice("h100").value();
  const std::vector<int> kernels = plainKernels(device);
  std::set<Entry> entries;
  std::set<Entry> entriesOfCublas;
  for (uint64_t number = 0; number < 100000; ++number) {
    const CallRecipe recipe = drawRecipe(7, number, kernels, device);
    const Problem& problem = recipe.testCase.problem;
    REQUIRE(toString(recipe) == toString(drawRecipe(7, number, kernels, device)));
    if (recipe.forced != nullptr && problem.k > 0) {
      REQUIRE(whyKernelIsIllegal(*recipe.forced, problem, device) == "");
    }
    if (recipe.runsItsPlan) {
      REQUIRE(whyIllegal(kernelSpecs(), recipe.testCase.plan, problem, device) == "");
    }
    entries.insert(recipe.route.entry);
    if (bindsCublas(recipe)) entriesOfCublas.insert(recipe.route.entry);
  }
  CHECK(entries.size() == 5);
  CHECK(entriesOfCublas == entries);
}

TEST_CASE("Drawn cases give each other routine hard data, and the library serves them",
          "[differential]") {
  const DeviceInfo device = describedDevice("h100").value();
  const std::vector<int> kernels = plainKernels(device);
  const Selector selector(kernelSpecs(), device);
  std::set<std::string> routines;
  std::set<std::tuple<Side, Layout, Triangle, bool>> solves;
  std::set<std::pair<MethodId, Operation>> planned;
  for (uint64_t number = 0; number < 20000; ++number) {
    const CallRecipe recipe = drawRecipe(7, number, kernels, device);
    const Case& drawn = recipe.testCase;
    const Problem& p = drawn.problem;
    if (p.k == 0 || (p.operation == Operation::gemm && p.form == Form::real)) continue;
    INFO(toString(recipe));
    REQUIRE(whyFieldsClash(p) == "");
    REQUIRE(decide(TypicalCall(p).call(), selector, true).whyCublas == nullptr);
    if (!drawn.variant.hard) continue;
    if (recipe.runsItsPlan) {
      planned.emplace(drawn.plan.method, p.operation);
    } else if (!isGemm(p.operation)) {
      routines.insert(harness::triangularRoutineOf(p, drawn.variant.bIsA));
    }
    if (p.operation == Operation::trsm)
      solves.emplace(p.side, p.layout, p.triangle, p.unitDiagonal);
  }
  CHECK(routines.size() == 14);
  CHECK(solves.size() == 16);
  CHECK(planned.size() == 4);
}

TEST_CASE("A long run gives every kernel hard data under each of its splits", "[differential]") {
  const DeviceInfo device = describedDevice("h100").value();
  const std::vector<int> kernels = plainKernels(device);
  std::set<std::pair<int, Reduction>> reached;
  for (uint64_t number = 0; number < 500'000; ++number) {
    const CallRecipe recipe = drawRecipe(1, number, kernels, device);
    const Case& drawn = recipe.testCase;
    if (recipe.runsItsPlan && drawn.variant.hard)
      reached.emplace(drawn.plan.kernel, drawn.plan.reduction);
  }
  for (const int kernel : kernels) {
    const KernelSpec& spec = kernelSpecs()[kernel];
    INFO(spec.name);
    CHECK(reached.contains({kernel, Reduction::cluster}) == spec.reducesInCluster);
    CHECK(reached.contains({kernel, Reduction::twoPass}) == spec.splitsK);
  }
}

}  // namespace
}  // namespace switchblas::test
