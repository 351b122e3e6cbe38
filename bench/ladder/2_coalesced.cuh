// Step 2: threadIdx.x and threadIdx.y trade places, so that a warp runs down a column.
//
// Its 32 loads from A are now one cache line, and its 32 loads from B are one address. But each
// multiply-add still waits for two loads from global memory.
#pragma once

#include "bench/ladder/step.cuh"

namespace switchblas::ladder::coalesced {

constexpr int kTile = 32;

static __global__ void multiply(Product p) {
  const auto row = static_cast<int>(blockIdx.x * kTile + threadIdx.x);
  const auto column = static_cast<int>(blockIdx.y * kTile + threadIdx.y);

  float sum = 0;
  for (int i = 0; i < p.k; ++i) sum += p.a(row, i) * p.b(i, column);
  p.c(row, column) = sum;
}

inline Step step() { return {"Coalesced", multiply, kTile, dim3(kTile, kTile)}; }

}  // namespace switchblas::ladder::coalesced
