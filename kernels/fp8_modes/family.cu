// The wgmma kernel for block scales and for an FP8 D. whyFp8ModeIsUncovered() states their limits.
#include "kernels/fp8_modes/configs.hpp"
#include "kernels/wgmma/launch.cuh"

namespace switchblas {

#define SWITCHBLAS_ENTRY "kernels/wgmma/entry.cuh"
#include "fp8_modes_kernels.inc"

void SWITCHBLAS_APPEND_SHARD(Catalogue& catalogue) {
#define SWITCHBLAS_ADD(name, config) wgmma::addKernel<config>(catalogue, name);
  SWITCHBLAS_EACH_KERNEL(SWITCHBLAS_ADD)
}

}  // namespace switchblas
