// Copies from global to shared memory that bypass registers (cp.async), and plain accesses to
// shared memory by its 32-bit addresses.
#pragma once

#include <cstdint>

namespace switchblas::ptx {

// Does nothing unless `enabled`. Writes zeros, and reads nothing, unless `inside`. Both are
// predicates of the one instruction, so a main loop stays free of branches.
// Only copies of 16 bytes can bypass L1.
template <int kBytes, bool kKeepInL1 = true>
__device__ void copyAsync(uint32_t target, const void* source, bool inside, bool enabled = true) {
#define SWITCHBLAS_COPY(cache)                                                                  \
  asm volatile(                                                                                 \
      "{ .reg .pred outside, on; setp.eq.b32 outside, %3, 0; setp.ne.b32 on, %4, 0;"            \
      "@on cp.async." cache ".shared.global.L2::128B [%0], [%1], %2, outside; }" ::"r"(target), \
      "l"(source), "n"(kBytes), "r"(int{inside}), "r"(int{enabled}))
  if constexpr (kBytes == 16 && !kKeepInL1) {
    SWITCHBLAS_COPY("cg");
  } else {
    SWITCHBLAS_COPY("ca");
  }
#undef SWITCHBLAS_COPY
}

// Reads `validBytes` (0 to kBytes, which is 4 or 8) and fills the rest with zeros.
template <int kBytes>
__device__ void copyPrefixAsync(uint32_t target, const void* source, int validBytes) {
  asm volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;" ::"r"(target), "l"(source),
               "n"(kBytes), "r"(validBytes));
}

// Closes a group of this thread's copies. The group may be empty.
__device__ inline void commitCopies() { asm volatile("cp.async.commit_group;"); }

// Waits for all but the newest kPending groups.
template <int kPending>
__device__ void awaitCopies() {
  asm volatile("cp.async.wait_group %0;" ::"n"(kPending) : "memory");
}

template <class T>
__device__ T& sharedAt(uint32_t address) {
  return *static_cast<T*>(__cvta_shared_to_generic(address));
}

// Hides where a pointer came from, so that a chain of additions is not turned into multiplications.
template <class T>
__device__ T* opaque(T* pointer) {
  asm("" : "+l"(pointer));
  return pointer;
}

// Keeps a value in a register. ptxas would otherwise derive it from threadIdx in every round of a
// main loop, but it cannot see through a shuffle. The whole warp must call this.
template <class T>
__device__ T pinned(T value) {
  return __shfl_xor_sync(0xffffffff, value, 0);
}

// No less than the number of SMs.
__device__ inline unsigned smIdCount() {
  unsigned count;
  asm("mov.u32 %0, %%nsmid;" : "=r"(count));
  return count;
}

}  // namespace switchblas::ptx
