// Barriers within a block or a cluster, for sm_90.
#pragma once

#include "kernels/ptx/grid.cuh"

namespace switchblas::ptx {

// An mbarrier in shared memory. A phase ends when all arrivals and all expected bytes are in.
class Barrier {
 public:
  __device__ void init(int arrivals) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(address()), "r"(arrivals));
  }

  __device__ void arrive() {
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(address()) : "memory");
  }

  // Arrives once this thread's earlier cp.async copies have landed.
  __device__ void arriveAfterCopies() {
    asm volatile("cp.async.mbarrier.arrive.noinc.shared::cta.b64 [%0];" ::"r"(address())
                 : "memory");
  }

  __device__ void arriveInBlock(int rank) {
    asm volatile(
        "{ .reg .b32 remote; mapa.shared::cluster.u32 remote, %0, %1;"
        "  mbarrier.arrive.shared::cluster.b64 _, [remote]; }" ::"r"(address()),
        "r"(rank)
        : "memory");
  }

  // For `count` threads at once.
  __device__ void arriveInBlock(int rank, int count) {
    asm volatile(
        "{ .reg .b32 remote; mapa.shared::cluster.u32 remote, %0, %1;"
        "  mbarrier.arrive.shared::cluster.b64 _, [remote], %2; }" ::"r"(address()),
        "r"(rank), "r"(count)
        : "memory");
  }

  __device__ void arrive(int count) {
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0], %1;" ::"r"(address()), "r"(count)
                 : "memory");
  }

  __device__ void arriveExpecting(int bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(address()),
                 "r"(bytes)
                 : "memory");
  }

  // Writes `word` in a block of the cluster, and arrives at this barrier there once it has landed.
  __device__ void sendToBlock(int rank, unsigned& word, unsigned value) {
    asm volatile(
        "{ .reg .b32 barrier, word;"
        "  mapa.shared::cluster.u32 barrier, %0, %2; mapa.shared::cluster.u32 word, %1, %2;"
        "  mbarrier.arrive.expect_tx.shared::cluster.b64 _, [barrier], 4;"
        "  st.async.shared::cluster.mbarrier::complete_tx::bytes.b32 [word], %3, [barrier]; }" ::
            "r"(address()),
        "r"(sharedAddress(&word)), "r"(rank), "r"(value)
        : "memory");
  }

  // Returns once the phase of this parity has ended.
  __device__ void wait(int parity) {
#ifdef NDEBUG
    while (!tryWait(parity)) {
    }
#else
    // A deadlock should cost seconds, not the machine.
    constexpr long long kTimeoutCycles = 4'000'000'000;
    const long long start = clock64();
    while (!tryWait(parity)) {
      if (clock64() - start > kTimeoutCycles) __trap();
    }
#endif
    jitter();
  }

  __device__ uint32_t address() const { return sharedAddress(&state_); }

 private:
  __device__ bool tryWait(int parity) {
    uint32_t ended;
    asm volatile(
        "{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2;"
        "  selp.b32 %0, 1, 0, p; }"
        : "=r"(ended)
        : "r"(address()), "r"(parity)
        : "memory");
    return ended != 0;
  }

  uint64_t state_;
};

// Makes initialised barriers visible to the cluster and to TMA.
__device__ inline void publishBarriers() {
  asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
}

// Makes this thread's stores to shared memory visible to TMA and wgmma.
__device__ inline void publishSharedStores() {
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

// syncBlock() for warps that reach it in different branches.
__device__ inline void syncRoles() {
  jitter();
  asm volatile("barrier.sync 0;" ::: "memory");
  jitter();
}

// Named barriers; number 0 belongs to syncBlock().
__device__ inline void syncNamed(int id, int threads) {
  jitter();
  asm volatile("bar.sync %0, %1;" ::"r"(id), "r"(threads) : "memory");
  jitter();
}

// The same, and says whether `holds` is true in any of the threads.
__device__ inline bool anyAtNamed(int id, int threads, bool holds) {
  uint32_t any;
  jitter();
  asm volatile(
      "{ .reg .pred p; setp.ne.b32 p, %3, 0; bar.red.or.pred p, %1, %2, p; selp.b32 %0, 1, 0, p; }"
      : "=r"(any)
      : "r"(id), "r"(threads), "r"(static_cast<int>(holds))
      : "memory");
  jitter();
  return any != 0;
}

__device__ inline void arriveNamed(int id, int threads) {
  asm volatile("bar.arrive %0, %1;" ::"r"(id), "r"(threads) : "memory");
  jitter();
}

// For whole warps. A block's rank is part of the address, and but for the shuffle ptxas would read
// that from a slow special register at every use, in main loops too.
template <class T>
__device__ T& dynamicShared() {
  extern __shared__ __align__(1024) char sharedMemory[];
  return *static_cast<T*>(
      __cvta_shared_to_generic(__shfl_sync(~0U, sharedAddress(sharedMemory), 0)));
}

// True in one thread of a converged warp. Unlike a test of the lane, it keeps addresses uniform.
__device__ inline bool electOne() {
  uint32_t elected;
  asm volatile("{ .reg .pred p; elect.sync _|p, 0xffffffff; selp.b32 %0, 1, 0, p; }"
               : "=r"(elected));
  return elected != 0;
}

}  // namespace switchblas::ptx
