// Step 3: a block walks along k in tiles, which its threads copy to shared memory together.
//
// An element is read from global memory once for 32 uses. The limit moves to shared memory, where
// each multiply-add still reads two values.
#pragma once

#include "bench/ladder/step.cuh"

namespace switchblas::ladder::shared_memory {

constexpr int kTile = 32;

static __global__ void multiply(Product p) {
  __shared__ float tileA[kTile][kTile];  // [k][row]
  __shared__ float tileB[kTile][kTile];  // [column][k]
  const auto x = static_cast<int>(threadIdx.x);
  const auto y = static_cast<int>(threadIdx.y);
  const auto row = static_cast<int>(blockIdx.x * kTile + x);
  const auto column = static_cast<int>(blockIdx.y * kTile + y);

  float sum = 0;
  for (int firstK = 0; firstK < p.k; firstK += kTile) {
    tileA[y][x] = p.a(row, firstK + y);
    tileB[y][x] = p.b(firstK + x, column);
    __syncthreads();  // the tiles are complete

    for (int i = 0; i < kTile; ++i) sum += tileA[i][x] * tileB[y][i];
    __syncthreads();  // and nobody needs them any more
  }
  p.c(row, column) = sum;
}

inline Step step() { return {"Shared memory", multiply, kTile, dim3(kTile, kTile)}; }

}  // namespace switchblas::ladder::shared_memory
