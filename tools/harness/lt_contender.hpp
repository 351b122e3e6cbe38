// A contender that calls cublasLtMatmul, the only entry point that takes FP8.
#pragma once

#include "tools/harness/gpu.hpp"

namespace switchblas::harness {

struct LtLibrary {
  void* descriptors;  // the real cuBLASLt, from dlopen
  void* matmul;       // the same, or switchblas
  void* handle;
  const DeviceBuffer& workspace;
  cudaStream_t stream;
};

// Its first call makes the descriptors and, for the real cuBLASLt, takes the heuristic's first
// choice. Later calls only multiply, so their operands must have the same strides and scales.
Contender ltContender(const Problem& problem, const LtLibrary& library);

}  // namespace switchblas::harness
