// The differential tester's cases, without a GPU: the library must take each of them as meant.
#include "tests/differential/recipe.hpp"

#include <set>

#include "core/legality.hpp"
#include "kernels/catalogue.hpp"
#include "tests/kernels/kernel_trial.hpp"
#include "tests/support/catch.hpp"

namespace switchblas::test {
namespace {

TEST_CASE("Drawn cases repeat, suit their forced kernel, and reach every entry", "[differential]") {
  const DeviceInfo device = describedDevice("h100").value();
  std::vector<int> kernels = selectedKernels(device);
  std::erase_if(kernels, [](int kernel) { return isFp8(kernelSpecs()[kernel].input); });
  std::set<Entry> entries;
  std::set<Entry> entriesOfCublas;
  for (uint64_t number = 0; number < 5000; ++number) {
    const Recipe recipe = drawRecipe(7, number, kernels);
    const Problem& problem = recipe.testCase.problem;
    REQUIRE(toString(recipe) == toString(drawRecipe(7, number, kernels)));
    if (recipe.forced != nullptr && problem.k > 0) {
      REQUIRE(whyKernelIsIllegal(*recipe.forced, problem, device) == "");
    }
    entries.insert(recipe.route.entry);
    if (bindsCublas(recipe)) entriesOfCublas.insert(recipe.route.entry);
  }
  CHECK(entries.size() == 5);
  CHECK(entriesOfCublas == entries);
}

}  // namespace
}  // namespace switchblas::test
