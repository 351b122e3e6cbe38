// Enters the mma family's configurations into the catalogue.
#include "kernels/mma/warp.cuh"
#include "kernels/parts/shard.cuh"

namespace switchblas {

void SWITCHBLAS_APPEND_SHARD(Catalogue& catalogue) {
  forEachInShard<mma::kConfigs>([&]<class C>(C) {
    addStagedGemm<mma::Warp<C>>(catalogue, "mma", C::value.atom.arithmetic, sumOrderOf(C::value));
  });
}

}  // namespace switchblas
