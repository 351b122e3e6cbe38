// A warp's part of the tile, which consists of strips of 16 rows.
#pragma once

#include "kernels/f16_pair/share.cuh"
#include "kernels/mma_pair/layout.hpp"
#include "kernels/ptx/async_copy.cuh"

namespace switchblas::mma_pair {

// What kernels/f16_pair needs to know of a strip.
struct Strip {
  int n = 0;
  Arithmetic arithmetic = Arithmetic::f16Pair;
};

template <Blocking kBlocking>
struct Warp {
  static constexpr Strip kStrip{kBlocking.warpTile().n};
  static constexpr int kStrips = kBlocking.warpTile().m / mma::kFragmentSide;
  static constexpr int kSumsPerStrip = kStrip.n / 2;

  // Each strip's lie as in an AccumulatorLayout.
  using Sums = float[kStrips][kSumsPerStrip];
  using Mask = SumMask<kSumsPerStrip>;
  using Masks = Mask[kStrips];

  // Pinned, or what follows from it is kept from one use of a Warp to the next. So the whole warp
  // must construct one together.
  unsigned thread = ptx::pinned(threadIdx.x);
  Tile corner = cornerOfWarp(kBlocking, thread / kWarpSize);
  AccumulatorLayout layout{thread % kWarpSize};

  // These count within the tile.
  __device__ int firstRowOf(int strip) const { return corner.m + strip * mma::kFragmentSide; }
  __device__ int rowOf(int strip, int i) const {
    return firstRowOf(strip) + static_cast<int>(layout.row(i));
  }
  __device__ int columnOf(int i) const { return corner.n + static_cast<int>(layout.column(i)); }
};

}  // namespace switchblas::mma_pair
