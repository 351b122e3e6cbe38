// The two ways in which a caller tells cuBLAS not to split k, so that a token's result does not
// depend on its batch. Such a call gets a batch-invariant plan.
#pragma once

#include <cublasLt.h>

#include "core/problem.hpp"

namespace switchblas {

// A workspace that is there, but too small for any partial sums. On cuBLAS 1 KiB makes 16-bit
// products invariant and leaves f32 and f64 as they are. The 128 KiB that PyTorch advises for plain
// determinism still let it split.
constexpr bool forbidsSplitting(int64_t workspaceBytes, const Problem& problem) {
  constexpr int64_t kLeastUseful = 16 << 10;
  const bool isNarrowFloat = sizeOf(problem.input) == 2 || isFp8(problem.input);
  return isNarrowFloat && workspaceBytes > 0 && workspaceBytes < kLeastUseful;
}

// The other way is a reduction-scheme mask of none, which only the heuristic sees. So the
// algorithms that it returns under that mask carry the request to the calls that use them.
struct AlgorithmUse {
  const cublasLtMatmulAlgo_t& algorithm;
  cublasLtMatmulDesc_t operation;
  int64_t rows;  // of D
  int64_t columns;
  int64_t depth;  // k
};

void noteUnsplitAlgorithm(const AlgorithmUse& use);

// An ordinary query may return the very same algorithm, which for that use is no request.
void noteOrdinaryAlgorithm(const AlgorithmUse& use);

bool anyAlgorithmIsUnsplit();
bool wasRequestedUnsplit(const AlgorithmUse& use);

}  // namespace switchblas
