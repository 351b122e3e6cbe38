// Enters Hopper's FP64 kernels into the catalogue. config.hpp lists them; kernel.cuh is their code.
#include "kernels/dmma/kernel.cuh"

namespace switchblas {
namespace dmma {

template <Config kConfig>
cudaError_t launchConfig(const Kernel& kernel, const KernelSpec& spec, const Launch& launch) {
  return tma::launchWithMaps({.stage = kConfig.stage(), .dealsTiles = kConfig.dealsTiles()}, kernel,
                             spec, launch);
}

}  // namespace dmma

#define SWITCHBLAS_ENTRY "kernels/dmma/entry.cuh"
#include "dmma_kernels.inc"

void SWITCHBLAS_APPEND_SHARD(Catalogue& catalogue) {
#define SWITCHBLAS_ADD(name, config)                                  \
  catalogue.add(dmma::describe(config, sizeof(dmma::Shared<config>)), \
                reinterpret_cast<const void*>(name), dmma::launchConfig<config>);
  SWITCHBLAS_EACH_KERNEL(SWITCHBLAS_ADD)
}

}  // namespace switchblas
