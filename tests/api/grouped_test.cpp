// The argument checks of grouped calls. None of these may touch its handle, so no GPU is needed.
#include <array>

#include "tests/api/observe.hpp"

namespace switchblas::test {
namespace {

// Two valid groups, until a test changes them.
struct TwoGroups : OwnKernelsOnly {
  using Pair = std::array<int, 2>;

  cublasStatus_t call() {
    auto* const handle = reinterpret_cast<cublasHandle_t>(memory.data());
    return cublasGemmGroupedBatchedEx(handle, ops.data(), ops.data(), m.data(), n.data(), k.data(),
                                      alpha, memory.data(), type, lda.data(), memory.data(), type,
                                      ldb.data(), scalars.data(), memory.data(), type, ldc, count,
                                      matrices.data(), CUBLAS_COMPUTE_32F);
  }

  std::array<void*, 8> memory{};
  std::array<cublasOperation_t, 2> ops{CUBLAS_OP_N, CUBLAS_OP_T};
  Pair m{4, 5}, n{3, 2}, k{8, 6}, lda{4, 6}, ldb{8, 2}, matrices{1, 2};
  std::array<float, 2> scalars{1, 1};
  const float* alpha = scalars.data();
  const int* ldc = m.data();
  int count = 2;
  cudaDataType type = CUDA_R_16BF;
};

TEST_CASE_METHOD(TwoGroups, "A bad argument in any group is invalid", "[api][grouped]") {
  SECTION("count") { count = -1; }
  SECTION("matrices") { matrices[1] = -1; }
  SECTION("size") { k[1] = -1; }
  SECTION("operation") { ops[1] = CUBLAS_OP_CONJG; }
  SECTION("lda") { lda[1] = 5; }
  SECTION("ldb of an empty group") { matrices[1] = ldb[1] = 0; }
  SECTION("null sizes") { ldc = nullptr; }
  SECTION("null scalars") { alpha = nullptr; }
  CHECK(call() == CUBLAS_STATUS_INVALID_VALUE);
}

TEST_CASE_METHOD(TwoGroups, "Empty groups need no pointers and no device", "[api][grouped]") {
  alpha = nullptr;
  SECTION("no groups") {
    count = 0;
    ldc = nullptr;
  }
  SECTION("no results") { n[0] = matrices[1] = 0; }
  CHECK(call() == CUBLAS_STATUS_SUCCESS);
}

TEST_CASE_METHOD(TwoGroups, "Groups of a type outside the table are refused", "[api][grouped]") {
  type = CUDA_C_32F;
  const uint64_t refused = statisticsNow().refused;
  CHECK(call() == CUBLAS_STATUS_NOT_SUPPORTED);
  CHECK(statisticsNow().refused == refused + 1);
}

}  // namespace
}  // namespace switchblas::test
