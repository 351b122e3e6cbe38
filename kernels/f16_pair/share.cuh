// A consumer's share of an item, as the steps after the main loop see it.
#pragma once

#include "kernels/f16_pair/lines.cuh"
#include "kernels/f16_pair/loop_pair.cuh"
#include "kernels/parts/sum_mask.cuh"

namespace switchblas::f16_pair {

struct Share {
  const GemmArgs& args;
  int row;  // of its first element in D
  int column;
  int batch;
  Depths depths;
  AccumulatorLayout layout;

  __device__ Lines rows() const { return {args, false, batch}; }
  __device__ Lines columns() const { return {args, true, batch}; }
  __device__ int rowOf(int i) const { return row + static_cast<int>(layout.row(i)); }
  __device__ int columnOf(int i) const { return column + static_cast<int>(layout.column(i)); }

  // For a whole consumer that goes through the operands themselves, which have mostly left L2.
  template <int kColumns>
  __device__ void prefetchAfter(int k, const Lines& rows, const Lines& columns) const {
    constexpr int kAhead = 3 * kDoubleStep;
    auto thread = static_cast<int>(layout.thread);
    // Otherwise both addresses are kept through the caller's loop.
    ptx::pinRegisters(thread);
    rows.prefetch(row, wgmma::kBlockRows, k + kAhead, depths.end, thread);
#pragma unroll
    for (int first = 0; first < kColumns; first += wgmma::kGroupThreads)
      columns.prefetch(column + first, kColumns - first, k + kAhead, depths.end, thread);
  }
};

template <Config kConfig>
using Mask = SumMask<kConfig.n / 2>;

template <Config kConfig>
struct Refusals {
  Mask<kConfig> all;
  Mask<kConfig> inCrowds;  // see Verdict::comesInCrowds()
};

}  // namespace switchblas::f16_pair
