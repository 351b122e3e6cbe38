// FP8 through our cublasLtMatmul against the real one: bit for bit on small integers, whose sums
// fit the tensor cores' 13 bits, and by error against FP64 on a deep k.
#include "tests/api/duel.hpp"
#include "tests/api/lt_call.hpp"
#include "tools/harness/arena.hpp"
#include "tools/harness/blas_library.hpp"
#include "tools/harness/library_call.hpp"
#include "tools/harness/oracle.hpp"

namespace switchblas::test {
namespace {

using enum DataType;
using harness::BlasLibrary;

constexpr int64_t kRows = 208, kColumns = 144, kDepth = 272;

struct Fp8Case {
  DataType input = e4m3;
  DataType output = bf16;
  bool vectorScales = false;
  bool fastAccumulation = false;
  bool bias = false;
  float beta = 0;
};

struct Fp8Duel : Duel {
  harness::DeviceBuffer bias{2 * kRows};

  // Powers of two, so that scaling is exact in any order.
  const float* scales(int64_t count, int period) {
    std::vector<float> values;
    for (int i = 0; i < count; ++i) values.push_back(0.25F * static_cast<float>(1 << i % period));
    return onDevice(values);
  }

  void describe(LtCall& call, const Fp8Case& t) {
    using harness::Distribution::smallIntegers;
    const DataType typeB = harness::elementTypeOfB(t.input);
    prepare(t.input, t.output, kRows * kDepth);
    fill(gpu, b.data(), typeB, kColumns * kDepth, smallIntegers, 2);
    fill(gpu, bias.data(), t.output == f16 ? f16 : bf16, kRows, smallIntegers, 4);
    call.a = {a.data(), harness::cudaTypeOf(t.input), kDepth, kRows, kDepth};
    call.b = {b.data(), harness::cudaTypeOf(typeB), kDepth, kColumns, kDepth};
    call.c = call.d = {c.data(), harness::cudaTypeOf(t.output), kRows, kColumns, kRows + 16};
    call.set(CUBLASLT_MATMUL_DESC_TRANSA, kT);
    call.set(CUBLASLT_MATMUL_DESC_FAST_ACCUM, static_cast<int8_t>(t.fastAccumulation));
    call.set(CUBLASLT_MATMUL_DESC_A_SCALE_POINTER, scales(kRows, 3));
    call.set(CUBLASLT_MATMUL_DESC_B_SCALE_POINTER, scales(kColumns, 5));
    if (t.vectorScales) {
      call.set(CUBLASLT_MATMUL_DESC_A_SCALE_MODE, CUBLASLT_MATMUL_MATRIX_SCALE_OUTER_VEC_32F);
      call.set(CUBLASLT_MATMUL_DESC_B_SCALE_MODE, CUBLASLT_MATMUL_MATRIX_SCALE_OUTER_VEC_32F);
    }
    if (t.bias) {
      call.set(CUBLASLT_MATMUL_DESC_EPILOGUE, CUBLASLT_EPILOGUE_BIAS);
      call.set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, bias.data());
    }
  }

  // With `rowOrder`, ours gets the same product written as that of the transposes.
  void check(const Fp8Case& t, bool rowOrder = false) {
    CAPTURE(nameOf(t.input), nameOf(t.output), t.vectorScales, t.fastAccumulation, t.bias, t.beta);
    LtCall call;
    describe(call, t);
    const float alpha = 2;
    const auto through = [&](const auto& matmul) {
      return resultOf([&] { return call.run(matmul, handle, &alpha, &t.beta, gpu.stream()); });
    };
    const std::vector<double> expected = through(SWITCHBLAS_REAL(cublasLtMatmul));
    if (rowOrder) {
      std::swap(call.a, call.b);
      call.c = call.d = {c.data(), call.d.type, kColumns, kRows, call.d.ld, CUBLASLT_ORDER_ROW};
      call.set(CUBLASLT_MATMUL_DESC_A_SCALE_POINTER, scales(kColumns, 5));
      call.set(CUBLASLT_MATMUL_DESC_B_SCALE_POINTER, scales(kRows, 3));
    }
    const std::vector<double> ours = through(cublasLtMatmul);
    INFO(lastChoice().kernel);
    CHECK(differences(ours, expected) == 0);
  }
};

TEST_CASE_METHOD(Fp8Duel, "FP8 matches cuBLASLt in every type and mode", "[api][fp8]") {
  for (const DataType output : {bf16, f16, f32}) {
    for (const DataType input : {e4m3, e4m3E5m2, e5m2E4m3}) check({input, output});
    check({.output = output, .fastAccumulation = true});
    check({.output = output, .beta = 3});
    check({.output = output, .bias = true});
  }
}

TEST_CASE_METHOD(Fp8Duel, "FP8 matches cuBLASLt with vector scales", "[api][fp8]") {
  check({.vectorScales = true});
  check({.vectorScales = true, .fastAccumulation = true, .bias = true});
  check({.vectorScales = true}, true);
}

TEST_CASE_METHOD(Fp8Duel, "A row-order D exchanges two FP8 types", "[api][fp8]") {
  check({e4m3E5m2}, true);
  check({e5m2E4m3}, true);
}

TEST_CASE("FP8 sums over a deep k are as accurate as cuBLASLt's", "[api][fp8]") {
  const harness::Gpu gpu;
  const BlasLibrary cublas(gpu, BlasLibrary::Kind::cublas);
  const BlasLibrary ours(gpu, BlasLibrary::Kind::switchblas);
  harness::Arena arena(gpu, 64 << 20);
  harness::Oracle oracle(gpu);
  for (const Precision precision : {Precision::standard, Precision::fastSums}) {
    const Problem problem{.m = 2048,
                          .n = 2048,
                          .k = 8192,
                          .input = e4m3,
                          .precision = precision,
                          .layout = Layout::tn};
    oracle.expect(problem, arena.operandsFor(problem).front());
    const double rival = oracle.errorOf(cublas.contender(problem)).normwise;
    const double error = oracle.errorOf(ours.contender(problem)).normwise;
    CAPTURE(toString(problem), ours.lastChoice().kernel, error, rival);
    CHECK(rival < 0.05);
    CHECK(harness::isAcceptable(problem, error, rival));
  }
}

}  // namespace
}  // namespace switchblas::test
