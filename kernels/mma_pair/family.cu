// Enters the mma_pair family's configurations into the catalogue.
#include "kernels/mma_pair/config.hpp"
#include "kernels/mma_pair/kernel.cuh"

namespace switchblas {

#define SWITCHBLAS_ENTRY "kernels/mma_pair/entry.cuh"
#include "mma_pair_kernels.inc"

void SWITCHBLAS_APPEND_SHARD(Catalogue& catalogue) {
#define SWITCHBLAS_ADD(name, config) \
  catalogue.add(mma_pair::describe(config), reinterpret_cast<const void*>(name), launchSchedule);
  SWITCHBLAS_EACH_KERNEL(SWITCHBLAS_ADD)
}

}  // namespace switchblas
