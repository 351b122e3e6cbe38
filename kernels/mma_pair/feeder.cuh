// Fills the ring. A tile's step is one run of memory, with zeros past the matrix, so no copy meets
// an edge.
#pragma once

#include "core/gemm_args.hpp"
#include "kernels/mma_pair/layout.hpp"
#include "kernels/ptx/async_copy.cuh"

namespace switchblas::mma_pair {

template <Blocking kBlocking>
class Feeder {
 public:
  __device__ Feeder(const GemmArgs& args, const Work& work)
      : args_(args),
        a_(args.packedA.data + args.packedA.stepAt(work.batch, work.firstStep, work.row) + own()),
        b_(args.packedB.data + args.packedB.stepAt(work.batch, work.firstStep, work.column) +
           own()) {}

  // Each call is one group of copies, which is empty unless the next step is `wanted`.
  __device__ void fill(uint32_t stage, bool wanted) {
    copy<kBlocking.tile.m>(stage, a_, wanted);
    copy<kBlocking.tile.n>(stage + kBlocking.tile.m * kPackedStepBytes, b_, wanted);
    ptx::commitCopies();
    a_ += int64_t{args_.packedA.lines} * kPackedStepBytes;
    b_ += int64_t{args_.packedB.lines} * kPackedStepBytes;
  }

 private:
  __device__ static unsigned own() { return threadIdx.x * kCopyBytes; }

  template <int kLines>
  __device__ static void copy(uint32_t tile, const char* source, bool wanted) {
    constexpr int kSweep = kBlocking.threads() * kCopyBytes;
    static_assert(kLines * kPackedStepBytes % kSweep == 0);
#pragma unroll
    for (int offset = 0; offset < kLines * kPackedStepBytes; offset += kSweep)
      ptx::copyAsync<kCopyBytes, false>(tile + own() + offset, source + offset, true, wanted);
  }

  const GemmArgs& args_;
  const char* a_;
  const char* b_;
};

}  // namespace switchblas::mma_pair
