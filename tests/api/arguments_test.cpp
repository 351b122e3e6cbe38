// Argument checks, through the real entry points. None of these calls may touch its handle, so any
// address can be one, and no GPU is needed.
#include <array>
#include <functional>
#include <vector>

#include "tests/api/observe.hpp"

namespace switchblas::test {
namespace {

constexpr auto kN = CUBLAS_OP_N;
constexpr auto kT = CUBLAS_OP_T;
constexpr float kOne = 1;

struct Fixture : OwnKernelsOnly {
  alignas(16) std::array<float, 64> memory{};
  cublasHandle_t handle = reinterpret_cast<cublasHandle_t>(memory.data());
  float* data = memory.data();
};

// A valid call, until a test changes it.
struct Gemm : Fixture {
  cublasOperation_t transa = kN;
  cublasOperation_t transb = kN;
  int m = 4, n = 3, k = 8, lda = 4, ldb = 8, ldc = 4, batch = 2;
  const float* alpha = &kOne;
  const float* beta = &kOne;
  float* c = data;
  cudaDataType typeA = CUDA_R_32F, typeB = CUDA_R_32F, typeC = CUDA_R_32F;
  cublasComputeType_t compute = CUBLAS_COMPUTE_32F;
  int algo = CUBLAS_GEMM_DEFAULT;

  cublasStatus_t ex() const {
    return cublasGemmStridedBatchedEx(handle, transa, transb, m, n, k, alpha, data, typeA, lda, 0,
                                      data, typeB, ldb, 0, beta, c, typeC, ldc, 0, batch, compute,
                                      static_cast<cublasGemmAlgo_t>(algo));
  }

  void allForms(cublasStatus_t expected) const {
    const auto* arrays = reinterpret_cast<float* const*>(data);
    CHECK(ex() == expected);
    CHECK(cublasSgemmBatched_64(handle, transa, transb, m, n, k, alpha, arrays, lda, arrays, ldb,
                                beta, reinterpret_cast<float* const*>(c), ldc, batch) == expected);
    if (batch < 1) return;
    CHECK(cublasSgemm(handle, transa, transb, m, n, k, alpha, data, lda, data, ldb, beta, c, ldc) ==
          expected);
  }
};

using Changes = std::vector<std::function<void(Gemm&)>>;

void checkEach(const Changes& changes, const std::function<void(const Gemm&)>& check) {
  for (size_t index = 0; index < changes.size(); ++index) {
    CAPTURE(index);
    Gemm gemm;
    changes[index](gemm);
    check(gemm);
  }
}

TEST_CASE("A null handle is reported before anything else", "[api]") {
  Gemm gemm;
  gemm.handle = nullptr;
  gemm.m = -1;
  gemm.allForms(CUBLAS_STATUS_NOT_INITIALIZED);
}

TEST_CASE("Bad GEMM arguments are invalid, and are not counted", "[api]") {
  const switchblasStatistics_t before = statisticsNow();
  checkEach({[](Gemm& g) { g.m = -1; }, [](Gemm& g) { g.n = -1; }, [](Gemm& g) { g.k = -1; },
             [](Gemm& g) { g.batch = -1; }, [](Gemm& g) { g.transa = CUBLAS_OP_CONJG; },
             [](Gemm& g) { g.transb = CUBLAS_OP_CONJG; }, [](Gemm& g) { g.lda = 3; },
             [](Gemm& g) { g.transa = kT; }, [](Gemm& g) { g.ldb = 7; }, [](Gemm& g) { g.ldc = 3; },
             [](Gemm& g) { g.m = g.lda = 0; }, [](Gemm& g) { g.alpha = nullptr; },
             [](Gemm& g) { g.beta = nullptr; }, [](Gemm& g) { g.c = nullptr; }},
            [](const Gemm& gemm) { gemm.allForms(CUBLAS_STATUS_INVALID_VALUE); });
  for (const int algo : {-2, 24, 98, 116, 1000}) {
    Gemm gemm;
    gemm.algo = algo;
    CHECK(gemm.ex() == CUBLAS_STATUS_INVALID_VALUE);
  }
  const switchblasStatistics_t after = statisticsNow();
  CHECK(after.served + after.forwarded + after.refused ==
        before.served + before.forwarded + before.refused);
}

TEST_CASE("An empty result needs no pointers and no device", "[api]") {
  checkEach({[](Gemm& g) { g.m = 0; }, [](Gemm& g) { g.n = 0; }, [](Gemm& g) { g.batch = 0; }},
            [](const Gemm& gemm) { gemm.allForms(CUBLAS_STATUS_SUCCESS); });
  for (const int algo : {-1, 0, 23, 99, 115, 999}) {
    Gemm gemm;
    gemm.n = 0;
    gemm.alpha = gemm.beta = gemm.data = gemm.c = nullptr;
    gemm.algo = algo;
    CHECK(gemm.ex() == CUBLAS_STATUS_SUCCESS);
  }
  CHECK(lastChoice().kernel == std::string("none"));
}

TEST_CASE("Types outside the table are refused when nothing may be forwarded", "[api]") {
  const auto integers = [](Gemm& g) {
    g.typeA = g.typeB = CUDA_R_8I;
    g.typeC = CUDA_R_32I;
    g.compute = CUBLAS_COMPUTE_32I;
  };
  const Changes changes{[](Gemm& g) { g.typeB = CUDA_R_16F; },
                        [](Gemm& g) { g.typeC = CUDA_R_16F; },
                        [](Gemm& g) { g.compute = CUBLAS_COMPUTE_16F; },
                        [](Gemm& g) { g.compute = CUBLAS_COMPUTE_64F; },
                        [](Gemm& g) { g.compute = static_cast<cublasComputeType_t>(66); },
                        [](Gemm& g) { g.typeA = g.typeB = g.typeC = CUDA_C_16F; },
                        [&](Gemm& g) {
                          integers(g);
                          g.lda = 5;
                        }};
  const uint64_t before = statisticsNow().refused;
  checkEach(changes, [](const Gemm& gemm) { CHECK(gemm.ex() == CUBLAS_STATUS_NOT_SUPPORTED); });
  CHECK(statisticsNow().refused == before + changes.size());
}

TEST_CASE_METHOD(Fixture, "GEMV checks its arguments, and leaves y alone if A is empty", "[api]") {
  const auto gemv = [&](cublasOperation_t trans, int m, int n, int lda, int incx, int incy) {
    return cublasSgemv(handle, trans, m, n, &kOne, data, lda, data, incx, &kOne, data, incy);
  };
  CHECK(gemv(CUBLAS_OP_CONJG, 4, 3, 4, 1, 1) == CUBLAS_STATUS_INVALID_VALUE);
  CHECK(gemv(kN, -1, 3, 4, 1, 1) == CUBLAS_STATUS_INVALID_VALUE);
  CHECK(gemv(kT, 4, 3, 3, 1, 1) == CUBLAS_STATUS_INVALID_VALUE);
  CHECK(gemv(kN, 4, 3, 4, 0, 1) == CUBLAS_STATUS_INVALID_VALUE);
  CHECK(gemv(kN, 4, 3, 4, 1, 0) == CUBLAS_STATUS_INVALID_VALUE);
  CHECK(gemv(kN, 4, 0, 4, -1, 1) == CUBLAS_STATUS_SUCCESS);
  CHECK(gemv(kT, 0, 3, 1, 1, -1) == CUBLAS_STATUS_SUCCESS);
}

}  // namespace
}  // namespace switchblas::test
