// The arithmetic of the simt family, for staged_gemm.cuh: each thread adds an outer product to its
// accumulators for every k.
#pragma once

#include "kernels/parts/staged_gemm.cuh"
#include "kernels/simt/config.hpp"

namespace switchblas::simt {

template <Config kConfig>
class Warp {
 public:
  static constexpr DataType kInput = DataType::f32;
  static constexpr Blocking kBlocking = kConfig.blocking;
  static constexpr StagedTile kTileA = tileOfA(kConfig);
  static constexpr StagedTile kTileB = tileOfB(kConfig);
  static constexpr int kSlices = kBlocking.warpTile().k;
  static constexpr bool kHoldsTwoSlices = true;
  static constexpr int kRows = kBlocking.warpTile().m / kLanesDown;
  static constexpr int kColumns = kBlocking.warpTile().n / kLanesAcross;

  struct Fragments {
    float a[kRows];
    float b[kColumns];
  };

  __device__ Warp() {
    const Tile warp = cornerOfWarp(kBlocking, threadIdx.x / kWarpSize);
    const Tile lane = cornerOfLane(threadIdx.x % kWarpSize);
    corner_ = {warp.m + lane.m, warp.n + lane.n, warp.k};
    firstA_ = ptx::pinned(offsetOf(kTileA, spotOf(kTileA.kMajor, corner_.m, corner_.k)));
    firstB_ = ptx::pinned(offsetOf(kTileB, spotOf(kTileB.kMajor, corner_.n, corner_.k)));
  }

  __device__ Fragments fetch(uint32_t a, uint32_t b, int slice) const {
    Fragments fragments;
    fetchQuads<kTileA, kLanesDown>(fragments.a, a + firstA_, slice);
    fetchQuads<kTileB, kLanesAcross>(fragments.b, b + firstB_, slice);
    return fragments;
  }

  // Runs to and fro, so that every FMA finds one factor in the operand cache.
  __device__ void multiply(const Fragments& fragments) {
#pragma unroll
    for (int column = 0; column < kColumns; ++column) {
#pragma unroll
      for (int i = 0; i < kRows; ++i) {
        const int row = column % 2 == 0 ? i : kRows - 1 - i;
        acc_[column][row] = fmaf(fragments.a[row], fragments.b[column], acc_[column][row]);
      }
    }
  }

  // Adding zero frees the accumulators from the register order of a 16-byte store. In that order
  // each one would share a register bank with its factor from A, and every FMA would wait a cycle.
  template <class AccTile>
  __device__ void store(AccTile& tile) const {
#pragma unroll
    for (int column = 0; column < kColumns; ++column) {
#pragma unroll
      for (int row = 0; row < kRows; ++row) {
        tile.at(corner_.m + spread(row, kLanesDown), corner_.n + spread(column, kLanesAcross)) =
            __fadd_rn(acc_[column][row], 0);
      }
    }
  }

 private:
  // How far a thread's row or column `index` lies from its first.
  static constexpr int spread(int index, int lanes) {
    return index / kQuad * kQuad * lanes + index % kQuad;
  }

  template <StagedTile kTile, int kLanes, int N>
  __device__ void fetchQuads(float (&values)[N], uint32_t first, int slice) const {
#pragma unroll
    for (int i = 0; i < N; i += kQuad) {
      const float4 quad = ptx::sharedAt<float4>(
          movedBy(kTile, first, spotOf(kTile.kMajor, spread(i, kLanes), slice)));
      values[i] = quad.x;
      values[i + 1] = quad.y;
      values[i + 2] = quad.z;
      values[i + 3] = quad.w;
    }
  }

  Tile corner_;
  uint32_t firstA_;
  uint32_t firstB_;
  float acc_[kColumns][kRows] = {};
};

}  // namespace switchblas::simt
