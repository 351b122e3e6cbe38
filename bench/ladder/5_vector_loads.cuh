// Step 5: one instruction moves a quad of floats, 16 bytes, from global or from shared memory.
//
// A thread's 8 x 8 sums become four squares of 4 x 4, so that its factors lie in quads. Four loads
// now feed the 64 multiply-adds, and leave them nearly all of the issue slots.
#pragma once

#include "bench/ladder/step.cuh"

namespace switchblas::ladder::vector_loads {

constexpr int kTile = 128;
constexpr int kDepth = 16;
constexpr int kSums = 8;
constexpr int kSide = kTile / kSums;
constexpr int kThreads = kSide * kSide;
constexpr int kQuad = 4;

// Copying one of these is a single instruction.
struct alignas(16) Quad {
  float at[kQuad];
};

__device__ inline Quad loadQuad(const float& first) {
  return *reinterpret_cast<const Quad*>(&first);
}
__device__ inline void storeQuad(float& first, Quad quad) {
  *reinterpret_cast<Quad*>(&first) = quad;
}

struct alignas(Quad) Tiles {
  float a[kDepth][kTile];
  float b[kDepth][kTile + kQuad];
};

// B's quads run along k, but will be read along n, so they are taken apart on the way.
__device__ inline void stage(Tiles& tiles, const Product& p, int firstK) {
#pragma unroll
  for (int first = 0; first < kTile * kDepth; first += kThreads * kQuad) {
    const unsigned i = first + threadIdx.x * kQuad;
    const Quad a = loadQuad(p.a(blockIdx.x * kTile + i % kTile, firstK + i / kTile));
    const Quad b = loadQuad(p.b(firstK + i % kDepth, blockIdx.y * kTile + i / kDepth));
    storeQuad(tiles.a[i / kTile][i % kTile], a);
    for (int j = 0; j < kQuad; ++j) tiles.b[i % kDepth + j][i / kDepth] = b.at[j];
  }
}

// Where a thread's four squares of sums lie in the block's tile.
struct Squares {
  unsigned rows[2];
  unsigned columns[2];
};

__device__ inline void multiplySquares(const Product& p, const Squares& mine) {
  __shared__ Tiles tiles;

  Quad sums[kSums][2] = {};  // [column][upper or lower square]
  for (int firstK = 0; firstK < p.k; firstK += kDepth) {
    stage(tiles, p, firstK);
    __syncthreads();

#pragma unroll
    for (int i = 0; i < kDepth; ++i) {
      const Quad a[] = {loadQuad(tiles.a[i][mine.rows[0]]), loadQuad(tiles.a[i][mine.rows[1]])};
      const Quad b[] = {loadQuad(tiles.b[i][mine.columns[0]]),
                        loadQuad(tiles.b[i][mine.columns[1]])};
      for (int c = 0; c < kSums; ++c) {
        for (int r = 0; r < kSums; ++r) {
          sums[c][r / kQuad].at[r % kQuad] +=
              a[r / kQuad].at[r % kQuad] * b[c / kQuad].at[c % kQuad];
        }
      }
    }
    __syncthreads();
  }

  for (int c = 0; c < kSums; ++c) {
    const auto column = static_cast<int>(blockIdx.y * kTile + mine.columns[c / kQuad] + c % kQuad);
    storeQuad(p.c(blockIdx.x * kTile + mine.rows[0], column), sums[c][0]);
    storeQuad(p.c(blockIdx.x * kTile + mine.rows[1], column), sums[c][1]);
  }
}

// Threads stand 16 x 16 as before, and each takes one square in every quarter of the tile.
static __global__ void __launch_bounds__(kThreads, 2) multiply(Product p) {
  const unsigned row = threadIdx.x % kSide * kQuad;
  const unsigned column = threadIdx.x / kSide * kQuad;
  multiplySquares(p, {{row, row + kTile / 2}, {column, column + kTile / 2}});
}

inline Step step() { return {"Vector loads", multiply, kTile, dim3(kThreads)}; }

}  // namespace switchblas::ladder::vector_loads
