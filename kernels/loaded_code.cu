#include "kernels/loaded_code.hpp"

namespace switchblas {
namespace {

// Compiled for the same architectures as the portable kernels, and alone, so that it loads quickly.
__global__ void witness() {}

}  // namespace

cudaError_t readLoadedSm(int& sm) {
  cudaFuncAttributes attributes{};
  const cudaError_t error = cudaFuncGetAttributes(&attributes, witness);
  sm = attributes.ptxVersion;
  return error;
}

}  // namespace switchblas
