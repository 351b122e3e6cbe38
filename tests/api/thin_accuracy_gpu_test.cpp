// Where cuBLAS keeps FP32's accuracy although it need not, so must we.
#include "tests/api/observe.hpp"
#include "tests/api/product.hpp"
#include "tools/harness/oracle.hpp"

namespace switchblas::test {
namespace {

using harness::Distribution;

// Ours, then cuBLAS's.
std::pair<double, double> errorsOn(const Product& product) {
  harness::Oracle oracle(product.gpu);
  oracle.expect(product.problem, product.operands);
  const auto errorOf = [&](Route route) {
    const auto multiply = [&](const Operands&) { REQUIRE(product.multiply(route) == 0); };
    return oracle.errorOf(multiply).normwise;
  };
  return {errorOf({}), errorOf({.toCublas = true})};
}

TEST_CASE("A product with one row or column is as accurate as cuBLAS's", "[api][thin-accuracy]") {
  const OwnKernelsOnly ownKernels;
  const std::string type = GENERATE("f16", "bf16", "f32", "tf32");
  const Distribution data = GENERATE(Distribution::normal, Distribution::positive);
  for (const auto& [side, k] :
       {std::pair{3743, 5504}, {1560, 13120}, {16384, 4096}, {512, 200}, {300, 100000}}) {
    for (const Layout layout : {Layout::nn, Layout::nt, Layout::tn, Layout::tt}) {
      for (const bool isRow : {true, false}) {
        Problem problem = problemOf(type, layout, isRow ? 1 : side, isRow ? side : 1, k);
        problem.output = DataType::f32;
        const auto [ours, theirs] = errorsOn(Product(problem, data));
        CAPTURE(toString(problem), lastChoice().kernel, lastChoice().splitK, ours, theirs);
        CHECK(ours < std::max(3e-7, 1.5 * std::min(theirs, 1e-6)));
      }
    }
  }
}

TEST_CASE("A row of a wider D is as accurate", "[api][thin-accuracy]") {
  const OwnKernelsOnly ownKernels;
  Problem problem = problemOf("f16", Layout::tn, 1, 3743, 5504);
  problem.output = DataType::f32;
  Product product(problem, Distribution::positive);
  product.operands.c = product.operands.d =
      product.make({4, problem.n}, DataType::f32, Distribution::nan);
  CHECK(errorsOn(product).first < 3e-7);
}

TEST_CASE("A batch of tiny products stays FP32 when TF32 is allowed", "[api][thin-accuracy]") {
  const OwnKernelsOnly ownKernels;
  for (const Problem& problem : {problemOf("tf32", Layout::tn, 12, 12, 8, 346),
                                 problemOf("tf32", Layout::nn, 32, 32, 32, 4096)}) {
    CAPTURE(toString(problem));
    CHECK(errorsOn(Product(problem, Distribution::normal)).first < 3e-7);
  }
}

}  // namespace
}  // namespace switchblas::test
