// A missing barrier does harm only when one warp runs well ahead of another, which is rare. A build
// with SWITCHBLAS_JITTER makes it common, for tools/check-kernels. Every barrier and hand-over
// calls this on both of its sides.
#pragma once

namespace switchblas::ptx {

// Holds up one warp in eight, for up to 8 microseconds. Otherwise, and in other builds, nothing.
__device__ inline void jitter() {
#ifdef SWITCHBLAS_JITTER
  // The clock, hashed, is the die. Without a branch, wgmma instructions stay in flight across it.
  asm volatile(
      "{ .reg .b32 die; .reg .pred late; mov.u32 die, %clock; mul.lo.u32 die, die, 0x9E3779B1;"
      "  shr.u32 die, die, 16; setp.lt.u32 late, die, 8192; @late nanosleep.u32 die; }" ::
          : "memory");
#endif
}

}  // namespace switchblas::ptx
