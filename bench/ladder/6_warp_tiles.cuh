// Step 6: the loop of step 5, with the squares dealt out so that each warp has a compact tile.
//
// Shared memory serves a warp at a time, and lanes that ask for the same address share one read.
// A warp of step 5 covers 128 x 16 of C, which takes 144 values for each k. One that covers
// 64 x 32 does as many multiply-adds with 96.
#pragma once

#include "bench/ladder/5_vector_loads.cuh"

namespace switchblas::ladder::warp_tiles {

using vector_loads::kQuad;
using vector_loads::kThreads;
using vector_loads::kTile;

constexpr int kWarpSize = 32;
constexpr int kWarpRows = 64;
constexpr int kWarpColumns = 32;
constexpr int kWarpsDown = kTile / kWarpRows;

static __global__ void __launch_bounds__(kThreads, 2) multiply(Product p) {
  const unsigned warp = threadIdx.x / kWarpSize;
  const unsigned lane = threadIdx.x % kWarpSize;

  // Lanes stand 8 x 4, in a zigzag: those one apart share their rows, and those two apart their
  // columns. That lets shared memory serve a load of quads to half a warp at a time.
  const unsigned down = lane / 2 % 8;
  const unsigned across = lane % 2 + lane / 16 * 2;

  const unsigned row = warp % kWarpsDown * kWarpRows + down * kQuad;
  const unsigned column = warp / kWarpsDown * kWarpColumns + across * kQuad;
  vector_loads::multiplySquares(p,
                                {{row, row + kWarpRows / 2}, {column, column + kWarpColumns / 2}});
}

inline Step step() { return {"Warp tiles", multiply, kTile, dim3(kThreads)}; }

}  // namespace switchblas::ladder::warp_tiles
