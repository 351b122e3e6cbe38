// Which cublasLtMatmul calls are understood. With k = 0 and beta = 1 an understood call has nothing
// to do, so these need no GPU.
#include <array>

#include "tests/api/lt_call.hpp"
#include "tests/api/observe.hpp"

namespace switchblas::test {
namespace {

struct EmptyProduct : OwnKernelsOnly, LtCall {
  alignas(16) std::array<float, 64> memory{};
  float one = 1;

  explicit EmptyProduct(cublasComputeType_t compute = CUBLAS_COMPUTE_32F) : LtCall(compute) {
    a = {memory.data(), CUDA_R_32F, 8, 0, 8};
    b = {memory.data(), CUDA_R_32F, 0, 4, 4};
    c = d = {memory.data(), CUDA_R_32F, 8, 4, 8};
  }

  cublasStatus_t status() { return run(cublasLtMatmul, memory.data(), &one, &one); }

  void isRefusedFor(std::string_view cause) {
    CHECK(status() == CUBLAS_STATUS_NOT_SUPPORTED);
    const std::string reason = lastChoice().source;
    CAPTURE(reason);
    CHECK(reason.find(cause) != std::string::npos);
  }
};

TEST_CASE("cublasLtMatmul accepts hints and every FP32 compute type", "[api][lt]") {
  EmptyProduct call(GENERATE(CUBLAS_COMPUTE_32F, CUBLAS_COMPUTE_32F_PEDANTIC,
                             CUBLAS_COMPUTE_32F_FAST_TF32, CUBLAS_COMPUTE_32F_FAST_16BF,
                             CUBLAS_COMPUTE_32F_EMULATED_16BFX9));
  call.set(CUBLASLT_MATMUL_DESC_SM_COUNT_TARGET, 100);
  call.set(CUBLASLT_MATMUL_DESC_FAST_ACCUM, int8_t{1});
  CHECK(call.status() == CUBLAS_STATUS_SUCCESS);
}

TEST_CASE_METHOD(EmptyProduct, "cublasLtMatmul ignores nothing that it lacks", "[api][lt]") {
  SECTION("a scale") {
    set(GENERATE(CUBLASLT_MATMUL_DESC_A_SCALE_POINTER, CUBLASLT_MATMUL_DESC_D_SCALE_POINTER), &one);
    isRefusedFor("scale");
  }
  SECTION("a transposed C") {
    set(CUBLASLT_MATMUL_DESC_TRANSC, CUBLAS_OP_T);
    isRefusedFor("attribute");
  }
  SECTION("an epilogue with an extra output, or a bias that is null") {
    set(CUBLASLT_MATMUL_DESC_EPILOGUE,
        GENERATE(CUBLASLT_EPILOGUE_GELU_AUX, CUBLASLT_EPILOGUE_DRELU, CUBLASLT_EPILOGUE_BGRADA,
                 CUBLASLT_EPILOGUE_RELU_BIAS));
    isRefusedFor("epilogue");
  }
  SECTION("scalars for each row") {
    set(CUBLASLT_MATMUL_DESC_POINTER_MODE, CUBLASLT_POINTER_MODE_DEVICE_VECTOR);
    isRefusedFor("scalars");
  }
  SECTION("a tiled order") {
    a.order = CUBLASLT_ORDER_COL32;
    isRefusedFor("layout");
  }
}

constexpr auto kVectors = CUBLASLT_MATMUL_MATRIX_SCALE_VEC128_32F;
constexpr auto kSquares = CUBLASLT_MATMUL_MATRIX_SCALE_BLK128x128_32F;

struct EmptyFp8Product : EmptyProduct {
  EmptyFp8Product() {
    a = {memory.data(), CUDA_R_8F_E4M3, 0, 8, 16};
    b = {memory.data(), CUDA_R_8F_E5M2, 0, 4, 16};
    set(CUBLASLT_MATMUL_DESC_TRANSA, CUBLAS_OP_T);
    set(CUBLASLT_MATMUL_DESC_A_SCALE_POINTER, memory.data());
    set(CUBLASLT_MATMUL_DESC_B_SCALE_POINTER, memory.data());
  }

  void setModes(cublasLtMatmulMatrixScale_t mode) {
    set(CUBLASLT_MATMUL_DESC_A_SCALE_MODE, mode);
    set(CUBLASLT_MATMUL_DESC_B_SCALE_MODE, mode);
  }
};

TEST_CASE_METHOD(EmptyFp8Product, "cublasLtMatmul takes FP8 with either scale mode", "[api][lt]") {
  setModes(GENERATE(CUBLASLT_MATMUL_MATRIX_SCALE_SCALAR_32F,
                    CUBLASLT_MATMUL_MATRIX_SCALE_OUTER_VEC_32F));
  c.type = d.type = GENERATE(CUDA_R_16BF, CUDA_R_16F, CUDA_R_32F);
  set(CUBLASLT_MATMUL_DESC_FAST_ACCUM, int8_t{1});
  CHECK(status() == CUBLAS_STATUS_SUCCESS);
}

TEST_CASE_METHOD(EmptyFp8Product, "cublasLtMatmul says what it lacks of FP8", "[api][lt]") {
  SECTION("E5M2 twice") {
    a.type = CUDA_R_8F_E5M2;
    isRefusedFor("types");
  }
  SECTION("another layout") {
    set(CUBLASLT_MATMUL_DESC_TRANSA, CUBLAS_OP_N);
    isRefusedFor("TN");
  }
  SECTION("amax") {
    set(CUBLASLT_MATMUL_DESC_AMAX_D_POINTER, &one);
    isRefusedFor("amax");
  }
  SECTION("a scale on C") {
    set(CUBLASLT_MATMUL_DESC_C_SCALE_POINTER, &one);
    isRefusedFor("scale on C");
  }
  SECTION("squares on both sides, or Blackwell's modes") {
    setModes(GENERATE(CUBLASLT_MATMUL_MATRIX_SCALE_VEC32_UE8M0, kSquares));
    isRefusedFor("scale modes");
  }
  SECTION("block scales on one side") {
    set(CUBLASLT_MATMUL_DESC_A_SCALE_MODE, kVectors);
    isRefusedFor("scale modes");
  }
}

TEST_CASE_METHOD(EmptyFp8Product, "cublasLtMatmul takes block scales that are not null",
                 "[api][lt]") {
  setModes(kVectors);
  CHECK(status() == CUBLAS_STATUS_SUCCESS);
  set(GENERATE(CUBLASLT_MATMUL_DESC_A_SCALE_MODE, CUBLASLT_MATMUL_DESC_B_SCALE_MODE), kSquares);
  CHECK(status() == CUBLAS_STATUS_SUCCESS);
  set(CUBLASLT_MATMUL_DESC_A_SCALE_POINTER, nullptr);
  isRefusedFor("block scales");
}

TEST_CASE_METHOD(EmptyFp8Product, "cublasLtMatmul says what it lacks of FP8 output", "[api][lt]") {
  c.type = CUDA_R_16BF;
  d.type = CUDA_R_8F_E4M3;
  d.ld = 16;
  SECTION("a C that is FP8") {
    c.type = CUDA_R_8F_E4M3;
    isRefusedFor("FP8 output");
  }
  SECTION("inputs that are not FP8") {
    a.type = b.type = CUDA_R_16BF;
    set(CUBLASLT_MATMUL_DESC_A_SCALE_POINTER, nullptr);
    set(CUBLASLT_MATMUL_DESC_B_SCALE_POINTER, nullptr);
    isRefusedFor("not FP8");
  }
}

TEST_CASE_METHOD(EmptyProduct, "cublasLtMatmul checks its arguments", "[api][lt]") {
  CHECK(run(cublasLtMatmul, nullptr, &one, &one) == CUBLAS_STATUS_NOT_INITIALIZED);
  SECTION("sizes that disagree") { b.columns = 5; }
  SECTION("a short ld") { d.ld = 7; }
  SECTION("a null A that is needed") {
    a = {nullptr, CUDA_R_32F, 8, 4, 8};
    b.rows = 4;
  }
  SECTION("a null C that is needed") { c.data = nullptr; }
  CHECK(status() == CUBLAS_STATUS_INVALID_VALUE);
}

}  // namespace
}  // namespace switchblas::test
