// SWITCHBLAS_VERIFY: it raises no false alarm, changes no result, and can fail.
#include <cmath>

#include "runtime/verifier.hpp"
#include "tests/api/observe.hpp"
#include "tests/api/product.hpp"
#include "tests/api/shell.hpp"
#include "tools/harness/arena.hpp"
#include "tools/harness/blas_library.hpp"
#include "tools/harness/oracle.hpp"
#include "tools/harness/shape_file.hpp"

namespace switchblas::test {
namespace {

using harness::Distribution;

// Hidden tests need a process of their own. The tests after them give them one.
TEST_CASE("calls of every kind", "[.]") {
  std::string results;
  const auto run = [&](const Product& product, Entry entry) {
    CAPTURE(toString(product.problem), entry);
    REQUIRE(product.multiply({entry}) == CUBLAS_STATUS_SUCCESS);
    const auto bytes = product.gpu.download<char>(product.d(), product.bytesOfD());
    results.append(bytes.begin(), bytes.end());
  };
  for (const char* type : {"bf16", "f16", "f32", "tf32", "f64"}) {
    for (const Distribution data : {Distribution::normal, Distribution::positive}) {
      Product deep(problemOf(type, Layout::tn, 48, 16, 16384), data);
      run(deep, Entry::ex);
      Product odd(problemOf(type, Layout::nt, 131, 67, 99, 3), data);
      odd.operands.alpha.value = 0.75;
      odd.operands.beta.value = -1.5;
      run(odd, Entry::ex);
    }
  }
  Product fused(problemOf("bf16", Layout::tn, 256, 40, 512), Distribution::normal);
  fused.operands.bias = {fused.make({256, 1}, DataType::bf16, Distribution::normal).data, 0,
                         DataType::bf16};
  fused.operands.activation = Activation::gelu;
  run(fused, Entry::lt);
  run(Product(problemOf("i8", Layout::tn, 64, 32, 128), Distribution::uniform), Entry::ex);
  run(Product(problemOf("f32", Layout::nn, 300, 1, 200), Distribution::normal), Entry::gemv);
  run(Product(problemOf("f32", Layout::nn, 30, 20, 10), Distribution::nan), Entry::typed);
  const harness::Graph graph(fused.gpu, [&] { CHECK(fused.multiply({Entry::lt}) == 0); });
  std::printf("results %zx\n", std::hash<std::string>{}(results));
}

TEST_CASE("VERIFY agrees with cuBLAS, counts a capture, and changes no result", "[api][verify]") {
  const ShellResult plain = hiddenTest("calls of every kind");
  const ShellResult verified = hiddenTest("calls of every kind", "SWITCHBLAS_VERIFY=1");
  CAPTURE(plain.output, verified.output);
  REQUIRE(plain.status + verified.status == 0);
  CHECK(verified.has("VERIFY: 24 calls agreed with cuBLAS, 0 differed, 1 unchecked"));
  const size_t start = plain.output.find("results ");
  CHECK(verified.has(plain.output.substr(start, plain.output.find('\n', start) + 1 - start)));
}

TEST_CASE("calls of the other methods and FP8 modes", "[.]") {
  const harness::Gpu gpu;
  harness::Arena arena(gpu, 64 << 20);
  harness::Oracle oracle(gpu);
  const harness::BlasLibrary library(gpu, harness::BlasLibrary::Kind::switchblas);
  for (const auto& [suite, problem, spread] :
       harness::parseShapes("type,layout,m,n,k,batch\nc32,CN,301,200,512,2\nc64,NT,128,1,96,1\n"
                            "bf16,TN,512,1..300,512,8\nf32,NN,512,1..300,512,8\n"
                            "fp8_blk,TN,512,256,512,1\nfp8_out,TN,512,256,512,1\n",
                            "kinds.csv")) {
    CAPTURE(toString(problem));
    oracle.expect(problem, arena.operandsFor(problem, spread).front(), spread);
    CHECK(oracle.errorOf(library.contender(problem, spread)).normwise < 0.04);
  }
}

TEST_CASE("VERIFY checks complex, grouped, block-scaled and FP8-output calls", "[api][verify]") {
  const ShellResult result =
      hiddenTest("calls of the other methods and FP8 modes", "SWITCHBLAS_VERIFY=1");
  INFO(result.output);
  CHECK(result.status == 0);
  CHECK(result.has("VERIFY: 6 calls agreed with cuBLAS, 0 differed, 0 unchecked"));
}

TEST_CASE("symmetric and triangular calls", "[.]") {
  const harness::Gpu gpu;
  harness::Arena arena(gpu, 64 << 20);
  harness::Oracle oracle(gpu);
  const harness::BlasLibrary library(gpu, harness::BlasLibrary::Kind::switchblas);
  for (const auto& [suite, problem, spread] :
       harness::parseShapes("operation,type,layout,m,n,k,triangle,side,reads_c\n"
                            "gram,f32,TN,700,,300,,,0\nsyrk,f32,NT,301,,200,upper,,1\n"
                            "herk,c64,CN,150,,99,lower,,1\ntrsm,f32,TN,333,70,,upper,left,0\n"
                            "trsm,f64,NN,70,333,,lower,right,0\n",
                            "operations.csv")) {
    CAPTURE(toString(problem));
    std::vector<Operands> sets = arena.operandsFor(problem);
    arena.addEpilogue(sets, problem);
    oracle.expect(problem, sets.front());
    CHECK(oracle.errorOf(library.contender(problem)).normwise < 2e-6);
  }
}

TEST_CASE("VERIFY checks symmetric products, SYRK, HERK and TRSM", "[api][verify]") {
  const ShellResult result = hiddenTest("symmetric and triangular calls", "SWITCHBLAS_VERIFY=1");
  INFO(result.output);
  CHECK(result.status == 0);
  CHECK(result.has("VERIFY: 5 calls agreed with cuBLAS, 0 differed, 0 unchecked"));
}

TEST_CASE("wrong results", "[.]") {
  Product product(problemOf("f32", Layout::tn, 64, 32, 48), Distribution::normal);
  const auto verdictOn = [&](double alpha, std::optional<double> stray) {
    const Verifier verifier({product.problem, product.operands}, product.gpu.stream(),
                            product.gpu.device(),
                            [&] { return product.multiply({.toCublas = true}); });
    Operands operands = product.operands;
    operands.alpha.value = alpha;
    REQUIRE(product.caller.call(product.problem, operands) == CUBLAS_STATUS_SUCCESS);
    char* const element = product.d() + (5 + 7 * 64) * sizeof(float);
    if (stray) checker::setElement(product.gpu, element, DataType::f32, *stray);
    return verifier.judge({});
  };
  CHECK(verdictOn(1, {}) == Verdict::agreed);
  CHECK(verdictOn(1, 1000) == Verdict::differed);
  CHECK(verdictOn(1, NAN) == Verdict::differed);
  CHECK(verdictOn(1.001, {}) == Verdict::differed);
}

TEST_CASE("VERIFY reports a wrong result with its shape, kernel and error", "[api][verify]") {
  const ShellResult result = hiddenTest("wrong results");
  INFO(result.output);
  CHECK(result.status == 0);
  CHECK(result.count("VERIFY: f32 TN 64x32x48 by sm") == 3);
  CHECK(result.has("in 1 of 2048 elements; row 5, column 7 of matrix 0 is 1000, not "));
}

}  // namespace
}  // namespace switchblas::test
