// Ordering between launches, and among the blocks of a cluster. Empty before sm_90, where the host
// asks for neither overlapped launches nor clusters.
#pragma once

#include <cstdint>

#include "kernels/ptx/jitter.cuh"

namespace switchblas::ptx {

// Lets the next kernel in the stream start its prologue. One thread speaks for its block.
__device__ inline void admitNextKernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

// Waits until the kernels before this one in the stream have finished. Every kernel calls this
// before it touches global memory.
template <bool kAdmitNext = true>
__device__ void awaitPriorKernels() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
  if constexpr (kAdmitNext) admitNextKernel();
  jitter();
}

// Safe before awaitPriorKernels(): L2 stays coherent with whatever is still being written.
__device__ inline void prefetchToL2(const void* address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

__device__ inline int clusterRank() {
  int rank = 0;
#if __CUDA_ARCH__ >= 900
  asm("mov.u32 %0, %%cluster_ctarank;" : "=r"(rank));
#endif
  return rank;
}

__device__ inline void syncBlock() {
  jitter();
  __syncthreads();
  jitter();
}

// A barrier for every thread of the cluster that has not exited. It orders shared memory alone,
// which spares it a fence that would wait on the whole GPU.
__device__ inline void syncCluster() {
#if __CUDA_ARCH__ >= 900
  jitter();
  asm volatile(
      "fence.release.sync_restrict::shared::cta.cluster; barrier.cluster.arrive.relaxed;"
      "barrier.cluster.wait; fence.acquire.sync_restrict::shared::cluster.cluster;" ::
          : "memory");
  jitter();
#endif
}

// The same, for when no data passes between the blocks. It does not wait for stores to land.
__device__ inline void syncClusterRelaxed() {
#if __CUDA_ARCH__ >= 900
  jitter();
  asm volatile("barrier.cluster.arrive.relaxed; barrier.cluster.wait;" ::: "memory");
  jitter();
#endif
}

// The address that `pointer` into shared memory has in another block of the cluster.
template <class T>
__device__ T* inBlock(T* pointer, [[maybe_unused]] int rank) {
#if __CUDA_ARCH__ >= 900
  asm("mapa.u64 %0, %0, %1;" : "+l"(pointer) : "r"(rank));
#endif
  return pointer;
}

__device__ inline uint32_t sharedAddress(const void* pointer) {
  return static_cast<uint32_t>(__cvta_generic_to_shared(pointer));
}

}  // namespace switchblas::ptx
