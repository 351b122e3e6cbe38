// The arithmetic of the mma family, for staged_gemm.cuh: a warp multiplies each of its fragments of
// A by each of its fragments of B.
#pragma once

#include "kernels/mma/config.hpp"
#include "kernels/mma/fragment.cuh"
#include "kernels/mma/split.cuh"
#include "kernels/parts/staged_gemm.cuh"

namespace switchblas::mma {

template <Config kConfig>
class Warp {
 public:
  static constexpr Atom kAtom = kConfig.atom;
  static constexpr DataType kInput = kAtom.input;
  static constexpr Blocking kBlocking = kConfig.blocking;
  static constexpr StagedTile kTileA = tileOfA(kConfig);
  static constexpr StagedTile kTileB = tileOfB(kConfig);
  static constexpr int kSlices = kBlocking.warpTile().k / kAtom.k;
  static constexpr bool kHoldsTwoSlices = kAtom.arithmetic != Arithmetic::splitBf16 ||
                                          kSlices > 1 ||
                                          kBlocking.threads() * kBlocking.blocksPerSm <= 256;
  static constexpr int kDown = kBlocking.warpTile().m / kFragmentSide;
  static constexpr int kAcross = kBlocking.warpTile().n / kFragmentSide;

  using Word = std::conditional_t<kInput == DataType::f64, double, uint32_t>;

  struct Fragments {
    Fragment<Word, kAtom.k / depthOfGroup(sizeOf(kInput))> a[kDown], b[kAcross];
  };

  __device__ Warp() {
    const Tile corner = cornerOfWarp(kBlocking, threadIdx.x / kWarpSize);
    const int lane = static_cast<int>(threadIdx.x % kWarpSize);
    firstA_ = ptx::pinned(offsetOf(kTileA, spotOfLane(kTileA, true, corner.m, corner.k, lane)));
    firstB_ = ptx::pinned(offsetOf(kTileB, spotOfLane(kTileB, false, corner.n, corner.k, lane)));
  }

  __device__ Fragments fetch(uint32_t a, uint32_t b, int slice) const {
    Fragments fragments;
#pragma unroll
    for (int i = 0; i < kDown; ++i) {
      loadFragment<kTileA, true>(fragments.a[i], a + firstA_, i * kFragmentSide, slice * kAtom.k);
    }
#pragma unroll
    for (int i = 0; i < kAcross; ++i) {
      loadFragment<kTileB, false>(fragments.b[i], b + firstB_, i * kFragmentSide, slice * kAtom.k);
    }
    return fragments;
  }

  __device__ void multiply(Fragments fragments) {
    if constexpr (kAtom.arithmetic == Arithmetic::tf32) {
#pragma unroll
      for (auto& fragment : fragments.a) roundToTf32(fragment);
#pragma unroll
      for (auto& fragment : fragments.b) roundToTf32(fragment);
    }
    if constexpr (kAtom.arithmetic == Arithmetic::splitBf16) {
      multiplySplit(acc_, fragments.a, fragments.b);
    } else {
      forEachBlock<kDown, kAcross>([&](int down, int strip) {
        multiplyStrip<kInput>(acc_[down][strip], fragments.a[down], fragments.b[strip / 2],
                              strip % 2);
      });
    }
  }

  template <class AccTile>
  __device__ void store(AccTile& tile) const {
    const Tile corner = cornerOfWarp(kBlocking, threadIdx.x / kWarpSize);
    forEachBlock<kDown, kAcross>([&](int down, int strip) {
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        const Tile place = placeInBlock(threadIdx.x % kWarpSize, i);
        tile.at(corner.m + down * kFragmentSide + place.m, corner.n + strip * kStrip + place.n) =
            acc_[down][strip][i];
      }
    });
  }

 private:
  uint32_t firstA_;
  uint32_t firstB_;
  Accumulator<kInput> acc_[kDown][2 * kAcross][4] = {};
};

}  // namespace switchblas::mma
