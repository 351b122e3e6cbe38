// Enters Hopper's tensor-core kernels into the catalogue. configs.hpp lists them; kernel.cuh is
// their code.
#include "kernels/parts/shard.cuh"
#include "kernels/wgmma/configs.hpp"
#include "kernels/wgmma/kernel.cuh"

namespace switchblas {

void SWITCHBLAS_APPEND_SHARD(Catalogue& catalogue) {
  forEachInShard<wgmma::kConfigs>([&]<class C>(C) { wgmma::addKernel<C>(catalogue); });
}

}  // namespace switchblas
