#include <algorithm>
#include <deque>

#include "tests/methods/cpu_steps.hpp"
#include "tests/support/catch.hpp"

namespace switchblas::test {
namespace {

TEST_CASE("Groups are right in one launch, and one by one", "[methods][grouped]") {
  const Plan plan{.kernel = GENERATE(int{kGroupedKernel}, int{kByProducts}),
                  .method = MethodId::grouped};
  std::deque<HostMatrix> inputs;
  std::deque<HostMatrix> results;
  std::deque<HostMatrix> expected;
  std::vector<Group> groups;
  for (int i = 0; i < 12; ++i) {
    const Problem p{.m = 2 + i * 46 % 70,
                    .n = 2 + i * 118 % 300,
                    .k = i % 5 == 3 ? 0 : 2 + i % 2 * 38,
                    .batch = 1 + i % 3,
                    .input = DataType::f64,
                    .output = DataType::f64,
                    .layout = static_cast<Layout>(i % 4),
                    .pointerArrays = true};
    const Matrix a = inputs.emplace_back(storedA(p), p, i + 1, false, 2).matrix();
    const Matrix b = inputs.emplace_back(storedB(p), p, i + 2, false, 2).matrix();
    const Matrix wanted = expected.emplace_back(storedC(p), p, i + 3).matrix();
    Operands operands{a, b, wanted, wanted, {i % 7 == 4 ? 0 : 2.0}, {i % 3 - 1.0}};
    multiplyByDefinition({p, operands});
    operands.c = operands.d = results.emplace_back(storedC(p), p, i + 3).matrix();
    groups.push_back({p, operands});
  }

  Call call{.problem = {.form = Form::grouped}, .groups = groups};
  const CpuRun run = runOnCpu(call, plan);
  CHECK(std::ranges::equal(results, expected, {}, &HostMatrix::values, &HostMatrix::values));
  // Two groups have no product to take, and beta = 1.
  CHECK(run.plansOfProducts.size() == (plan.hasKernel() ? 0 : 10));
  // Groups of one depth differ in size, so equal rows need sums that are not split.
  CHECK(std::ranges::count(run.plansOfProducts, 1, &Plan::splitK) ==
        std::ssize(run.plansOfProducts));
}

}  // namespace
}  // namespace switchblas::test
