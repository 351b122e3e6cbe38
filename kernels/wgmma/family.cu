// Hopper's tensor-core kernels: TMA loads, wgmma, persistent blocks.
#include "kernels/parts/shard.cuh"
#include "kernels/wgmma/configs.hpp"
#include "kernels/wgmma/kernel.cuh"

namespace switchblas {

void SWITCHBLAS_APPEND_SHARD(Catalogue& catalogue) {
  using namespace wgmma;
  forEachInShard<kConfigs>([&]<class C>(C) {
    addKernel(catalogue, C::value, sizeof(Shared<C::value>), reinterpret_cast<const void*>(gemm<C>),
              [](const Kernel& kernel, const KernelSpec& spec, const Launch& launch) {
                return launchWithMaps(C::value, kernel, spec, launch);
              });
  });
}

}  // namespace switchblas
