// Where cublasLtMatmulAlgoGetHeuristic arrives. cuBLASLt answers it; we only note whether the
// caller forbade splitting k.
#include <switchblas/switchblas.h>

#include <span>

#include "api/entry.hpp"
#include "api/lt_descriptors.hpp"
#include "api/unsplit_requests.hpp"

using namespace switchblas;

extern "C" SWITCHBLAS_API cublasStatus_t cublasLtMatmulAlgoGetHeuristic(
    cublasLtHandle_t handle, cublasLtMatmulDesc_t operation, cublasLtMatrixLayout_t layoutA,
    cublasLtMatrixLayout_t layoutB, cublasLtMatrixLayout_t layoutC, cublasLtMatrixLayout_t layoutD,
    cublasLtMatmulPreference_t preference, int wanted, cublasLtMatmulHeuristicResult_t results[],
    int* found) {
  static const auto real = SWITCHBLAS_REAL(cublasLtMatmulAlgoGetHeuristic);
  const CublasCopy copy = copyCalledFrom(__builtin_return_address(0), __func__);
  return withoutExceptions([&] {
    const cublasStatus_t status = real.in(copy)(handle, operation, layoutA, layoutB, layoutC,
                                                layoutD, preference, wanted, results, found);
    if (status != CUBLAS_STATUS_SUCCESS) return status;
    const bool isRequest = allowsNoReduction(preference, copy);
    if (!isRequest && !anyAlgorithmIsUnsplit()) return status;
    const LtLayout d = readLayout(layoutD, copy);
    const LtLayout a = readLayout(layoutA, copy);
    const int64_t depth = readOperation(operation, copy).transa == CUBLAS_OP_N ? a.columns : a.rows;
    for (const auto& result : std::span(results, static_cast<size_t>(*found))) {
      const AlgorithmUse use{result.algo, operation, d.rows, d.columns, depth};
      isRequest ? noteUnsplitAlgorithm(use) : noteOrdinaryAlgorithm(use);
    }
    return status;
  });
}
