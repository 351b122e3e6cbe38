// Between the catalogue and a wgmma kernel: a Config's spec, and its launch with tensor maps.
#pragma once

#include "kernels/parts/launch.hpp"
#include "kernels/wgmma/config.hpp"

namespace switchblas::wgmma {

// Without its name.
KernelSpec specOf(const Config& config, int sharedBytes);

void addKernel(Catalogue& catalogue, const Config& config, int sharedBytes, const void* function,
               Launcher launch);

cudaError_t launchConfig(const Config& config, const Kernel& kernel, const KernelSpec& spec,
                         const Launch& launch);

}  // namespace switchblas::wgmma
