// How much of the GPU's memory is free, once all work has finished.
#pragma once

#include "tools/harness/gpu.hpp"

namespace switchblas::test {

constexpr int64_t kMiB = 1 << 20;

inline int64_t freeDeviceBytes() {
  size_t free = 0;
  size_t total = 0;
  harness::check(cudaDeviceSynchronize(), "finishing all calls");
  harness::check(cudaMemGetInfo(&free, &total), "measuring free memory");
  return static_cast<int64_t>(free);
}

}  // namespace switchblas::test
