// Enters the mma family's configurations into the catalogue.
#include "kernels/mma/warp.cuh"

namespace switchblas {
namespace mma {

#define SWITCHBLAS_ENTRY "kernels/parts/staged_entry.cuh"
#include "mma_kernels.inc"

}  // namespace mma

void SWITCHBLAS_APPEND_SHARD(Catalogue& catalogue) {
#define SWITCHBLAS_ADD(name, config) \
  addStagedGemm<mma::Warp<config>>(catalogue, describe(config), mma::name);
  SWITCHBLAS_EACH_KERNEL(SWITCHBLAS_ADD)
}

}  // namespace switchblas
