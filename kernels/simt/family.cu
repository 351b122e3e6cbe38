// Enters the simt family's configurations into the catalogue.
#include "kernels/simt/warp.cuh"

namespace switchblas {
namespace simt {

#define SWITCHBLAS_ENTRY "kernels/parts/staged_entry.cuh"
#include "simt_kernels.inc"

}  // namespace simt

void SWITCHBLAS_APPEND_SHARD(Catalogue& catalogue) {
#define SWITCHBLAS_ADD(name, config) \
  addStagedGemm<simt::Warp<config>>(catalogue, describe(config), simt::name);
  SWITCHBLAS_EACH_KERNEL(SWITCHBLAS_ADD)
}

}  // namespace switchblas
