// Where streams take turns, a split may get larger tiles. Its bits must stay.
#include <map>
#include <random>

#include "runtime/device.hpp"
#include "runtime/stream_turns.hpp"
#include "tests/api/observe.hpp"
#include "tests/api/product.hpp"

namespace switchblas::test {
namespace {

using harness::Distribution;

TEST_CASE("A split gives the same bits alone and among streams", "[api][equal-bits]") {
  const OwnKernelsOnly ownKernels;
  const std::array<harness::Gpu, 3> others;
  std::mt19937 random(1);
  const auto multipleOf = [&](int64_t unit, int64_t most) {
    return unit * std::uniform_int_distribution<int64_t>(1, most / unit)(random);
  };
  std::map<std::string, int> swapsByReduction;
  for (int trial = 0; trial < 240; ++trial) {
    const int64_t unit = trial % 3 == 1 ? 8 : 64;
    const int64_t m = multipleOf(unit, 512);
    const int64_t n = multipleOf(unit, 320);
    Problem shape = problemOf(trial % 5 == 0 ? "f16" : "bf16", static_cast<Layout>(trial % 4), m, n,
                              multipleOf(8, trial % 7 < 3 ? 4096 : 40000), trial % 17 < 2 ? 2 : 1);
    // Rounding to 16 bits would hide most differences.
    if (trial % 11 < 6) shape.output = DataType::f32;
    CAPTURE(toString(shape));
    Product product(shape, Distribution::normal);
    product.operands.alpha.value = trial % 13 < 6 ? 1 : 0.3;
    Route route;
    const bool adds = trial % 9 < 3;
    if (adds) {
      route.entry = Entry::lt;
      product.operands.beta.value = 0.7;
      product.operands.c = product.make(storedC(shape), shape.output, Distribution::normal);
      product.operands.bias = {product.operands.c.data, 0, shape.output};
    }
    // Enough to forget the crowd of the trial before.
    for (int call = 0; call <= StreamTurns::kCallsRemembered; ++call) {
      REQUIRE(product.multiply(route) == CUBLAS_STATUS_SUCCESS);
    }
    const switchblasChoice_t alone = lastChoice();

    std::array<Matrix, 6> results;
    for (Matrix& result : results) {
      result = product.make(storedC(shape), shape.output, Distribution::nan);
    }
    product.gpu.synchronize();
    for (size_t call = 0; call < results.size(); ++call) {
      Operands operands = product.operands;
      operands.d = results[call];
      if (!adds) operands.c = operands.d;
      product.caller.use(others[call % others.size()].stream());
      REQUIRE(product.caller.call(shape, operands, route) == CUBLAS_STATUS_SUCCESS);
    }
    const switchblasChoice_t among = lastChoice();
    CAPTURE(alone.kernel, among.kernel, alone.splitK);
    CHECK(among.splitK == alone.splitK);
    if (std::string_view(among.kernel) != alone.kernel) ++swapsByReduction[among.reduction];
    for (const harness::Gpu& other : others) other.synchronize();
    for (const Matrix& result : results) {
      product.inspector.compare(checker::Damage::secondRun, result.data, product.d(),
                                product.bytesOfD());
    }
    REQUIRE(product.inspector.takeFindings() == "");
  }
  if (currentDevice()->codeSm() != 90) return;
  CHECK(swapsByReduction["cluster"] > 5);
  CHECK(swapsByReduction["two_pass"] > 5);
}

}  // namespace
}  // namespace switchblas::test
