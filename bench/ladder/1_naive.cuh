// Step 1: the definition. Each thread computes one element of C.
//
// The 32 threads of a warp differ in threadIdx.x, so here they take 32 columns. Every load from B
// then touches 32 cache lines, and uses four bytes of each.
#pragma once

#include "bench/ladder/step.cuh"

namespace switchblas::ladder::naive {

constexpr int kTile = 32;

static __global__ void multiply(Product p) {
  const auto row = static_cast<int>(blockIdx.x * kTile + threadIdx.y);
  const auto column = static_cast<int>(blockIdx.y * kTile + threadIdx.x);

  float sum = 0;
  for (int i = 0; i < p.k; ++i) sum += p.a(row, i) * p.b(i, column);
  p.c(row, column) = sum;
}

inline Step step() { return {"Naive", multiply, kTile, dim3(kTile, kTile)}; }

}  // namespace switchblas::ladder::naive
