// Step 4: each thread keeps 8 x 8 sums in registers, and adds an outer product to them for each k.
//
// 16 reads of shared memory now feed 64 multiply-adds. The block's tile grows to 128 x 128, so an
// element from global memory has 128 uses.
#pragma once

#include "bench/ladder/step.cuh"

namespace switchblas::ladder::thread_tiles {

constexpr int kTile = 128;
constexpr int kDepth = 16;            // of a tile, along k
constexpr int kSums = 8;              // a thread's, each way
constexpr int kSide = kTile / kSums;  // threads stand in a square
constexpr int kThreads = kSide * kSide;

struct Tiles {
  float a[kDepth][kTile];
  float b[kDepth][kTile + 2];  // padded, so that a warp's 16 x 2 stores fall in 32 banks
};

// Neighbouring threads read neighbours in global memory: along a column of A, and of B.
__device__ inline void stage(Tiles& tiles, const Product& p, int firstK) {
#pragma unroll
  for (int first = 0; first < kTile * kDepth; first += kThreads) {
    const unsigned i = first + threadIdx.x;
    tiles.a[i / kTile][i % kTile] = p.a(blockIdx.x * kTile + i % kTile, firstK + i / kTile);
    tiles.b[i % kDepth][i / kDepth] = p.b(firstK + i % kDepth, blockIdx.y * kTile + i / kDepth);
  }
}

static __global__ void __launch_bounds__(kThreads, 2) multiply(Product p) {
  __shared__ Tiles tiles;
  // A thread's rows lie kSide apart, so that its neighbours read the banks in between.
  const auto row = [](int r) { return r * kSide + threadIdx.x % kSide; };
  const auto column = [](int c) { return c * kSide + threadIdx.x / kSide; };

  float sums[kSums][kSums] = {};
  for (int firstK = 0; firstK < p.k; firstK += kDepth) {
    stage(tiles, p, firstK);
    __syncthreads();

#pragma unroll
    for (int i = 0; i < kDepth; ++i) {
      float a[kSums];
      float b[kSums];
      for (int r = 0; r < kSums; ++r) a[r] = tiles.a[i][row(r)];
      for (int c = 0; c < kSums; ++c) b[c] = tiles.b[i][column(c)];
      for (int c = 0; c < kSums; ++c) {
        for (int r = 0; r < kSums; ++r) sums[c][r] += a[r] * b[c];
      }
    }
    __syncthreads();
  }

  for (int c = 0; c < kSums; ++c) {
    for (int r = 0; r < kSums; ++r) {
      p.c(blockIdx.x * kTile + row(r), blockIdx.y * kTile + column(c)) = sums[c][r];
    }
  }
}

inline Step step() { return {"Thread tiles", multiply, kTile, dim3(kThreads)}; }

}  // namespace switchblas::ladder::thread_tiles
