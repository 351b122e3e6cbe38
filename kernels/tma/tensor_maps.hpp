// The host's last step before a kernel that loads by TMA: describes A, B and D to it, and launches.
#pragma once

#include <cuda.h>

#include "kernels/parts/launch.hpp"
#include "kernels/tma/stage_layout.hpp"

namespace switchblas::tma {

// Set where C comes through the ring, by D's map. The consumers then apply both scalars, and the
// kernel's GemmArgs have alpha = 1 and beta = 0.
struct LoadedC {
  float alpha = 0;
  float beta = 0;

  constexpr bool isUsed() const { return beta != 0; }
};

// The kernel's second parameter, after GemmArgs.
struct TensorMaps {
  CUtensorMap a;
  CUtensorMap b;
  CUtensorMap d;
  bool hasD = false;  // D is aligned for TMA
  LoadedC loadedC;
};

// The kernel stores D in boxes of one swizzled line by `storeBoxColumns`; 0 if it never does.
cudaError_t launchWithMaps(const StageLayout& stage, int storeBoxColumns, const Kernel& kernel,
                           const KernelSpec& spec, const Launch& launch);

}  // namespace switchblas::tma
