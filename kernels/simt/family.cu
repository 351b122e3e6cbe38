// Enters the simt family's configurations into the catalogue.
#include "kernels/parts/shard.cuh"
#include "kernels/simt/warp.cuh"

namespace switchblas {

void SWITCHBLAS_APPEND_SHARD(Catalogue& catalogue) {
  forEachInShard<simt::kConfigs>([&]<class C>(C) {
    addStagedGemm<simt::Warp<C>>(catalogue, "simt", Arithmetic::cudaCore, SumOrder::oneByOne);
  });
}

}  // namespace switchblas
