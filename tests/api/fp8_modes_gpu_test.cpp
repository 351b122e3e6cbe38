// Block scales, FP8 output and amax against the real cuBLASLt. Inputs are small integers and scales
// are powers of two, so both sides round only once and must agree bit for bit.
#include <algorithm>
#include <random>

#include "api/lt_descriptors.hpp"
#include "core/integer_math.hpp"
#include "kernels/catalogue.hpp"
#include "tests/api/duel.hpp"
#include "tests/api/lt_call.hpp"
#include "tools/harness/library_call.hpp"

namespace switchblas::test {
namespace {

using enum DataType;
using harness::Distribution;

constexpr auto kVectors = CUBLASLT_MATMUL_MATRIX_SCALE_VEC128_32F;
constexpr auto kSquares = CUBLASLT_MATMUL_MATRIX_SCALE_BLK128x128_32F;

struct Fp8Product : Duel {
  const Problem problem;
  LtCall call;
  harness::DeviceBuffer bias;
  std::mt19937 random{1};
  float alpha = 2;
  float beta = 0;
  const float* scalars = nullptr;  // on the device, instead of those two

  explicit Fp8Product(const Problem& p) : problem(p), bias(2 * p.m) {
    const DataType typeB = harness::elementTypeOfB(p.input);
    const int64_t ld = roundUp(p.m, 16) + 16;
    prepare(p.input, p.output, std::max({p.m * p.k, p.n * p.k, ld * p.n}));
    fill(gpu, b.data(), typeB, p.n * p.k, Distribution::smallIntegers, 2);
    fill(gpu, bias.data(), p.output == f16 ? f16 : bf16, p.m, Distribution::smallIntegers, 4);
    call.a = {a.data(), harness::cudaTypeOf(p.input), p.k, p.m, p.k};
    call.b = {b.data(), harness::cudaTypeOf(typeB), p.k, p.n, p.k};
    call.c = call.d = {c.data(), harness::cudaTypeOf(p.output), p.m, p.n, ld};
    call.set(CUBLASLT_MATMUL_DESC_TRANSA, kT);
  }

  void useEpilogue(cublasLtEpilogue_t epilogue) {
    call.set(CUBLASLT_MATMUL_DESC_EPILOGUE, epilogue);
    call.set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, bias.data());
  }

  // Random, so that any slip in an index shows.
  LtScale blockScales(cublasLtMatmulMatrixScale_t mode, int64_t lines) {
    const int64_t blocks = ceilDiv(problem.k, 128);
    const int64_t count =
        mode == kVectors ? lines * blocks : ceilDiv(lines, 128) * roundUp(blocks, 4);
    std::vector<float> values(static_cast<size_t>(count));
    for (float& value : values) value = 0.25F * static_cast<float>(1 << random() % 4);
    return {onDevice(values), mode};
  }

  void useBlockScales(const LtScale& ofA, const LtScale& ofB) {
    call.set(CUBLASLT_MATMUL_DESC_A_SCALE_MODE, ofA.mode);
    call.set(CUBLASLT_MATMUL_DESC_B_SCALE_MODE, ofB.mode);
    call.set(CUBLASLT_MATMUL_DESC_A_SCALE_POINTER, ofA.data);
    call.set(CUBLASLT_MATMUL_DESC_B_SCALE_POINTER, ofB.data);
  }

  void setScale(cublasLtMatmulDescAttributes_t attribute, float value) {
    call.set(attribute, onDevice(std::vector{value}));
  }

  void useDeviceScalars(float first, float second) {
    scalars = onDevice(std::vector{first, second});
    call.set(CUBLASLT_MATMUL_DESC_POINTER_MODE, CUBLASLT_POINTER_MODE_DEVICE);
  }

  template <class Matmul>
  cublasStatus_t run(const Matmul& matmul) {
    if (scalars != nullptr) return call.run(matmul, handle, scalars, scalars + 1, gpu.stream());
    return call.run(matmul, handle, &alpha, &beta, gpu.stream());
  }

  void checkD() {
    const auto expected = resultOf([&] { return run(SWITCHBLAS_REAL(cublasLtMatmul)); });
    CHECK(differences(resultOf([&] { return run(cublasLtMatmul); }), expected) == 0);
  }

  // Compares the bytes of D, padding included, and an amax that starts too large.
  void checkFp8D(cudaDataType type) {
    const int64_t bytes = call.d.ld * problem.n;
    const harness::DeviceBuffer d(bytes);
    float* const amax = onDevice(std::vector{0.0F});
    call.d.data = d.data();
    call.d.type = type;
    call.set(CUBLASLT_MATMUL_DESC_AMAX_D_POINTER, amax);
    const auto through = [&](const auto& matmul) {
      fill(gpu, d.data(), e4m3, bytes, Distribution::nan);
      gpu.upload(amax, std::vector{1e30F});
      REQUIRE(run(matmul) == CUBLAS_STATUS_SUCCESS);
      const auto stored = gpu.download<uint8_t>(d.data(), bytes);
      std::vector<double> result(stored.begin(), stored.end());
      std::ranges::replace(result, 0x80, 0);  // -0
      result.push_back(gpu.download<float>(amax, 1).front());
      return result;
    };
    const auto expected = through(SWITCHBLAS_REAL(cublasLtMatmul));
    CHECK(differences(through(cublasLtMatmul), expected) == 0);
  }
};

Problem typed(Problem problem, DataType input, DataType output) {
  problem.input = input;
  problem.output = output;
  return problem;
}

constexpr Problem kRagged{.m = 208, .n = 144, .k = 272};

TEST_CASE("Block scales match cuBLASLt in every mode and shape", "[api][fp8-modes]") {
  const auto modes = GENERATE(std::pair{kVectors, kVectors}, std::pair{kVectors, kSquares},
                              std::pair{kSquares, kVectors});
  // Under one tile, exactly one, then ragged shapes for each tile. The last has more tiles and
  // steps than there are SMs and stages.
  const Problem shape = GENERATE(
      Problem{.m = 16, .n = 8, .k = 16}, Problem{.m = 256, .n = 128, .k = 128}, Problem{kRagged},
      Problem{.m = 132, .n = 140, .k = 144}, Problem{.m = 1264, .n = 1532, .k = 272},
      Problem{.m = 2288, .n = 1276, .k = 272}, Problem{.m = 2832, .n = 2680, .k = 1168});
  const DataType input = GENERATE(e4m3, e4m3E5m2, e5m2E4m3);
  Fp8Product product(typed(shape, input, f32));
  CAPTURE(modes.first, modes.second, toString(product.problem));
  product.useBlockScales(product.blockScales(modes.first, shape.m),
                         product.blockScales(modes.second, shape.n));
  product.checkD();
}

TEST_CASE("Block scales match cuBLASLt with C and a bias", "[api][fp8-modes]") {
  Fp8Product product(typed(kRagged, e4m3, GENERATE(bf16, f16, f32)));
  CAPTURE(toString(product.problem));
  product.useBlockScales(product.blockScales(kSquares, kRagged.m),
                         product.blockScales(kVectors, kRagged.n));
  product.beta = 3;
  product.checkD();
  product.useEpilogue(CUBLASLT_EPILOGUE_BIAS);
  product.checkD();
  product.alpha = 0;
  product.checkD();
  product.useDeviceScalars(2, 3);
  product.checkD();
}

TEST_CASE("A row-order D exchanges the block scales", "[api][fp8-modes]") {
  Fp8Product product(typed(kRagged, e4m3E5m2, f32));
  LtCall& call = product.call;
  const LtScale ofWeights = product.blockScales(kSquares, kRagged.m);
  const LtScale ofTokens = product.blockScales(kVectors, kRagged.n);
  product.useBlockScales(ofWeights, ofTokens);
  const auto expected =
      product.resultOf([&] { return product.run(SWITCHBLAS_REAL(cublasLtMatmul)); });

  std::swap(call.a, call.b);
  call.c = call.d = {call.d.data, call.d.type, kRagged.n, kRagged.m, call.d.ld, CUBLASLT_ORDER_ROW};
  product.useBlockScales(ofTokens, ofWeights);
  const auto ours = product.resultOf([&] { return product.run(cublasLtMatmul); });
  CHECK(Duel::differences(ours, expected) == 0);
}

TEST_CASE("FP8 output and amax match cuBLASLt", "[api][fp8-modes]") {
  const DataType input = GENERATE(e4m3, e4m3E5m2, e5m2E4m3);
  Fp8Product product(typed(kRagged, input, GENERATE(bf16, f16)));
  CAPTURE(toString(product.problem));
  product.setScale(CUBLASLT_MATMUL_DESC_A_SCALE_POINTER, 0.5F);
  product.setScale(CUBLASLT_MATMUL_DESC_B_SCALE_POINTER, 0.25F);
  SECTION("without a scale on D") {}
  SECTION("with values that saturate") {
    product.setScale(CUBLASLT_MATMUL_DESC_D_SCALE_POINTER, 4096);
  }
  SECTION("with values that underflow") {
    product.setScale(CUBLASLT_MATMUL_DESC_D_SCALE_POINTER, 0x1p-18F);
  }
  SECTION("with C") { product.beta = 3; }
  SECTION("with a null C") { product.call.c.data = nullptr; }
  SECTION("with a bias and ReLU") { product.useEpilogue(CUBLASLT_EPILOGUE_RELU_BIAS); }
  SECTION("with one column of C") {
    product.beta = 3;
    product.call.c.ld = 0;
  }
  SECTION("with scalars on the device") { product.useDeviceScalars(GENERATE(0.0F, 2.0F), 3); }
  product.checkFp8D(CUDA_R_8F_E4M3);
  if (input != e4m3) product.checkFp8D(CUDA_R_8F_E5M2);
}

TEST_CASE("Every kernel for FP8 output matches cuBLASLt", "[api][fp8-modes]") {
  // Each shape is ragged, and has another tile. A short k keeps fast sums exact.
  const auto [shape, tile] =
      GENERATE(std::pair{Problem{.m = 65552, .n = 500, .k = 32}, "256x128"},
               std::pair{Problem{.m = 2288, .n = 1277, .k = 1168}, "192x128"},
               std::pair{Problem{.m = 1264, .n = 1531, .k = 272}, "128x128"},
               std::pair{Problem{.m = 16, .n = 1, .k = 16384}, "128x64"},
               std::pair{Problem{.m = 4080, .n = 2041, .k = 16, .precision = Precision::fastSums},
                         "128x256"});
  Fp8Product product(typed(shape, e4m3, bf16));
  CAPTURE(toString(product.problem));
  product.call.set(CUBLASLT_MATMUL_DESC_FAST_ACCUM,
                   static_cast<int8_t>(shape.precision == Precision::fastSums));
  product.beta = 1;
  product.useEpilogue(CUBLASLT_EPILOGUE_BIAS);
  const auto kernel = std::ranges::find_if(kernelSpecs(), [tile = tile](const KernelSpec& spec) {
    return spec.fp8Mode == Fp8Mode::output && spec.input == e4m3 &&
           spec.name.find(std::string("_") + tile) != std::string::npos;
  });
  REQUIRE(kernel != kernelSpecs().end());
  switchblasSetKernel(kernel->name.c_str());
  product.checkFp8D(CUDA_R_8F_E4M3);
  CHECK(lastChoice().kernel == kernel->name);
}

TEST_CASE("Block scales go to cuBLASLt by default", "[api][fp8-modes]") {
  Fp8Product product(typed(kRagged, e4m3, bf16));
  product.useBlockScales(product.blockScales(kSquares, kRagged.m),
                         product.blockScales(kVectors, kRagged.n));
  switchblasSetFallback(SWITCHBLAS_FALLBACK_AUTO);
  product.checkD();
  CHECK(lastChoice().forwarded != 0);
}

TEST_CASE("A row-order FP8 D takes its bias by the row", "[api][fp8-modes]") {
  Fp8Product product(typed({.m = 144, .n = 144, .k = 272}, e4m3, bf16));
  LtCall& call = product.call;
  const harness::DeviceBuffer d(call.d.ld * call.d.rows);
  call.d.data = d.data();
  call.d.type = CUDA_R_8F_E4M3;
  product.useEpilogue(CUBLASLT_EPILOGUE_GELU_BIAS);
  const auto resultIn = [&](cublasLtOrder_t order) {
    call.c.order = call.d.order = order;
    REQUIRE(product.run(cublasLtMatmul) == CUBLAS_STATUS_SUCCESS);
    const auto stored = product.gpu.download<uint8_t>(d.data(), d.bytes());
    std::vector<double> result;
    for (int64_t i = 0; i < call.d.rows * call.d.columns; ++i) {
      result.push_back(stored[call.d.indexOf(i % call.d.rows, i / call.d.rows, 0)]);
    }
    return result;
  };
  CHECK(Duel::differences(resultIn(CUBLASLT_ORDER_ROW), resultIn(CUBLASLT_ORDER_COL)) == 0);
}

}  // namespace
}  // namespace switchblas::test
