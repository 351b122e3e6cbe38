#include <algorithm>
#include <cmath>

#include "tests/methods/cpu_steps.hpp"
#include "tests/support/catch.hpp"

namespace switchblas::test {
namespace {

TEST_CASE("TRSM undoes a product with the triangle, and reads nothing else of it",
          "[methods][trsm]") {
  const bool isLeft = GENERATE(false, true);
  const bool turns = GENERATE(false, true);
  const int64_t size = GENERATE(1, 16, 17, 83);
  const double alpha = GENERATE(0.0, 2.0);
  const Problem p{.m = isLeft ? size : 5,
                  .n = isLeft ? 5 : size,
                  .k = size,
                  .input = DataType::f64,
                  .output = DataType::f64,
                  .layout = layoutOf(isLeft && turns, !isLeft && turns),
                  .operation = Operation::trsm,
                  .triangle = GENERATE(Triangle::lower, Triangle::upper),
                  .side = isLeft ? Side::left : Side::right,
                  .unitDiagonal = GENERATE(false, true)};
  CAPTURE(toString(p), alpha);
  const HostMatrix random({size, size}, p, 1);
  std::vector<double> triangle = random.values();
  std::vector<double> poisoned = triangle;
  const int64_t ld = random.matrix().ld;
  for (int64_t i = 0; i < ld * size; ++i) {
    const int64_t below = i % ld - i / ld;
    const auto index = static_cast<size_t>(i);
    const bool isUnread = p.triangle == Triangle::lower ? below < 0 : below > 0;
    if (below == 0) triangle[index] = p.unitDiagonal ? 1 : 4;
    if (isUnread) triangle[index] = 0;
    poisoned[index] = isUnread || (below == 0 && p.unitDiagonal) ? NAN : triangle[index];
  }
  const auto callWith = [&](const std::vector<double>& t, const Matrix& x, const Matrix& c) {
    const Matrix ofT{t.data(), ld};
    return Call{p, {isLeft ? ofT : x, isLeft ? x : ofT, c, c}};
  };
  const HostMatrix x(storedC(p), p, 2, true, 0);
  const HostMatrix b(storedC(p), p, 3, true, 0);
  multiplyByDefinition(callWith(triangle, x.matrix(), b.matrix()));

  Call call = callWith(poisoned, b.matrix(), b.matrix());
  call.operands.alpha = {alpha};
  runOnCpu(call, {.kernel = kSolves, .method = MethodId::trsm});
  CHECK(std::ranges::equal(b.values(), x.values(), {}, {}, [=](double v) { return alpha * v; }));
}

}  // namespace
}  // namespace switchblas::test
