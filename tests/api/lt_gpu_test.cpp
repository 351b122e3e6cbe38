// cublasLtMatmul against a product taken on the host. Wherever the real cuBLASLt accepts the call
// it must match that product too, which shows that we read the descriptors as it does.
#include <cmath>

#include "tests/api/duel.hpp"
#include "tests/api/lt_call.hpp"

namespace switchblas::test {
namespace {

constexpr int64_t kM = 40, kColumns = 24, kK = 32, kLd = 48, kStride = 4096;
constexpr auto kColumnOrder = CUBLASLT_ORDER_COL;
constexpr auto kRowOrder = CUBLASLT_ORDER_ROW;

struct LtCase {
  DataType input = DataType::f32;
  cudaDataType inputType = CUDA_R_32F;
  DataType output = DataType::f32;
  cudaDataType outputType = CUDA_R_32F;
  cublasOperation_t transa = kT;
  cublasOperation_t transb = kN;
  cublasLtOrder_t orderA = kColumnOrder;
  cublasLtOrder_t orderB = kColumnOrder;
  cublasLtOrder_t orderD = kColumnOrder;
  int32_t batch = 1;
  int64_t ldc = kLd + 8;
  uint32_t epilogue = CUBLASLT_EPILOGUE_DEFAULT;
  bool hasC = true;
  bool deviceScalars = false;
};

double activate(double x, uint32_t epilogue) {
  if ((epilogue & CUBLASLT_EPILOGUE_RELU) != 0) return std::max(x, 0.0);
  if ((epilogue & CUBLASLT_EPILOGUE_GELU) == 0) return x;
  return x / 2 * (1 + std::tanh(0.7978845608028654 * (x + 0.044715 * x * x * x)));
}

struct LtDuel : Duel {
  harness::DeviceBuffer source{1 << 17};  // C, with the bias at its start

  void describe(LtCall& call, const LtCase& t) const {
    const auto matrix = [&](void* data, cudaDataType type, int64_t rows, int64_t columns,
                            cublasOperation_t op, cublasLtOrder_t order) {
      if (op != kN) std::swap(rows, columns);
      return LtMatrix{data, type, rows, columns, kLd, order, t.batch, kStride};
    };
    call.a = matrix(a.data(), t.inputType, kM, kK, t.transa, t.orderA);
    call.b = matrix(b.data(), t.inputType, kK, kColumns, t.transb, t.orderB);
    call.c = matrix(t.hasC ? source.data() : nullptr, t.outputType, kM, kColumns, kN, t.orderD);
    call.c.ld = t.ldc;
    call.d = matrix(c.data(), t.outputType, kM, kColumns, kN, t.orderD);
    call.set(CUBLASLT_MATMUL_DESC_TRANSA, t.transa);
    call.set(CUBLASLT_MATMUL_DESC_TRANSB, t.transb);
    call.set(CUBLASLT_MATMUL_DESC_EPILOGUE, t.epilogue);
    call.set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, source.data());
    call.set(CUBLASLT_MATMUL_DESC_POINTER_MODE, int32_t{t.deviceScalars});
  }

  std::vector<double> expectedOf(const LtCall& call, const LtCase& t, double beta) const {
    const auto left = read(a, t.input), right = read(b, t.input), old = read(source, t.output);
    std::vector<double> expected = result();
    for (int64_t index = 0; index < kM * kColumns * t.batch; ++index) {
      const int64_t row = index % kM, column = index / kM % kColumns, z = index / kM / kColumns;
      double sum = beta * old[call.c.indexOf(row, column, z)];
      for (int64_t i = 0; i < kK; ++i) {
        sum += left[t.transa == kN ? call.a.indexOf(row, i, z) : call.a.indexOf(i, row, z)] *
               right[t.transb == kN ? call.b.indexOf(i, column, z) : call.b.indexOf(column, i, z)];
      }
      if ((t.epilogue & CUBLASLT_EPILOGUE_BIAS) != 0) sum += old[static_cast<size_t>(row)];
      expected[call.d.indexOf(row, column, z)] = activate(sum, t.epilogue);
    }
    return expected;
  }

  template <class Scale = float>
  void check(const LtCase& t) {
    CAPTURE(t.inputType, t.transa, t.transb, t.orderA, t.orderB, t.orderD, t.batch, t.ldc,
            t.epilogue);
    constexpr bool kInteger = std::is_integral_v<Scale>;
    constexpr int kBeta = kInteger ? 1 : 3;  // cuBLASLt takes no other integer
    prepare(t.input, t.output);
    fill(gpu, source.data(), t.output, 1 << 15, harness::Distribution::smallIntegers, 4);
    LtCall call(kInteger ? CUBLAS_COMPUTE_32I : CUBLAS_COMPUTE_32F,
                kInteger ? CUDA_R_32I : CUDA_R_32F);
    describe(call, t);
    const std::vector<Scale> onHost{1, static_cast<Scale>(t.hasC ? kBeta : 0)};
    const Scale* const scalars = t.deviceScalars ? onDevice(onHost) : onHost.data();
    const std::vector<double> expected = expectedOf(call, t, onHost[1]);
    const double tolerance = (t.epilogue & CUBLASLT_EPILOGUE_GELU) != 0 ? 0x1p-7 : 0;

    REQUIRE(call.run(cublasLtMatmul, handle, scalars, scalars + 1, gpu.stream()) == 0);
    INFO(lastChoice().kernel);
    CHECK(differences(result(), expected, tolerance) == 0);
    resetC();
    if (call.run(SWITCHBLAS_REAL(cublasLtMatmul), handle, scalars, scalars + 1, gpu.stream()) ==
        0) {
      INFO("the real cuBLASLt");
      CHECK(differences(result(), expected, tolerance) == 0);
    }
  }
};

TEST_CASE_METHOD(LtDuel, "cublasLtMatmul takes every order and operation", "[api][lt]") {
  for (int bits = 0; bits < 32; ++bits) {
    const auto order = [&](int bit) { return (bits & bit) != 0 ? kRowOrder : kColumnOrder; };
    const auto operation = [&](int bit) { return (bits & bit) != 0 ? kT : kN; };
    check({.transa = operation(1),
           .transb = operation(2),
           .orderA = order(4),
           .orderB = order(8),
           .orderD = order(16),
           .batch = 1 + bits % 3});
  }
}

TEST_CASE_METHOD(LtDuel, "cublasLtMatmul fuses bias, ReLU and GELU", "[api][lt]") {
  for (const uint32_t epilogue :
       {CUBLASLT_EPILOGUE_BIAS, CUBLASLT_EPILOGUE_RELU, CUBLASLT_EPILOGUE_RELU_BIAS,
        CUBLASLT_EPILOGUE_GELU, CUBLASLT_EPILOGUE_GELU_BIAS}) {
    check({.epilogue = epilogue});
    check({.orderD = kRowOrder, .epilogue = epilogue});
    check({DataType::bf16, CUDA_R_16BF, DataType::bf16, CUDA_R_16BF, kT, kN, kColumnOrder,
           kColumnOrder, kColumnOrder, 2, kLd, epilogue});
  }
}

TEST_CASE_METHOD(LtDuel, "cublasLtMatmul takes a broadcast or null C, and INT8", "[api][lt]") {
  check({.ldc = 0});
  check({.orderD = kRowOrder, .ldc = 0});
  check({.ldc = kLd, .epilogue = CUBLASLT_EPILOGUE_BIAS, .hasC = false});
  check({.deviceScalars = true});
  check<int32_t>({DataType::i8, CUDA_R_8I, DataType::i32, CUDA_R_32I});
}

}  // namespace
}  // namespace switchblas::test
