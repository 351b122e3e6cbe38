// A share of an item, as the steps after the main loop see it: 16 rows for each warp. Here and in
// unscale.cuh, a `kConfig` is anything with an `arithmetic` and a count `n` of columns.
#pragma once

#include "kernels/f16_pair/guard.hpp"
#include "kernels/f16_pair/lines.cuh"
#include "kernels/parts/accumulator_layout.hpp"
#include "kernels/parts/sum_mask.cuh"
#include "kernels/wgmma/config.hpp"

namespace switchblas::f16_pair {

template <auto kConfig>
using Sums = float[kConfig.n / 2];

template <auto kConfig>
constexpr bool kHasTwoParts = kConfig.arithmetic == Arithmetic::f16Pair;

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

template <auto kConfig>
using Mask = SumMask<kConfig.n / 2>;

template <auto kConfig>
struct Refusals {
  Mask<kConfig> all;
  Mask<kConfig> inCrowds;  // see Verdict::comesInCrowds()
};

}  // namespace switchblas::f16_pair
