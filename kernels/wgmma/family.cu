// Enters Hopper's tensor-core kernels into the catalogue. configs.hpp lists them; kernel.cuh is
// their code.
#include "kernels/wgmma/configs.hpp"
#include "kernels/wgmma/launch.cuh"

namespace switchblas {

#define SWITCHBLAS_ENTRY "kernels/wgmma/entry.cuh"
#include "wgmma_kernels.inc"

void SWITCHBLAS_APPEND_SHARD(Catalogue& catalogue) {
#define SWITCHBLAS_ADD(name, config) wgmma::addKernel<config>(catalogue, name);
  SWITCHBLAS_EACH_KERNEL(SWITCHBLAS_ADD)
}

}  // namespace switchblas
