// The GPU's own clock, which all its SMs share.
#pragma once

#include <cstdint>

namespace switchblas::harness {

__device__ inline int64_t nanosecondsNow() {
  int64_t now = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

}  // namespace switchblas::harness
