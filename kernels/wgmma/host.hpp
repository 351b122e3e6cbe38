// The host side of the wgmma family: a Config's spec, and its launch with tensor maps.
#pragma once

#include <cuda.h>

#include "kernels/parts/launch.hpp"
#include "kernels/wgmma/config.hpp"

namespace switchblas::wgmma {

// The second parameter of every wgmma kernel.
struct TensorMaps {
  CUtensorMap a;
  CUtensorMap b;
  CUtensorMap d;
  bool hasD = false;  // D is aligned for TMA
};

// Without its name.
KernelSpec specOf(const Config& config, int sharedBytes);

void addKernel(Catalogue& catalogue, const Config& config, int sharedBytes, const void* function,
               Launcher launch);

cudaError_t launchWithMaps(const Config& config, const Kernel& kernel, const KernelSpec& spec,
                           const Launch& launch);

}  // namespace switchblas::wgmma
