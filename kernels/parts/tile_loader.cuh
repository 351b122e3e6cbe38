// The start of staged_gemm.cuh: walks one operand along k, and copies a tile of it into shared
// memory at each step. Takes any alignment, reads nothing past the matrix's end, and writes zeros
// for what lies outside.
#pragma once

#include <numeric>

#include "kernels/parts/staging.hpp"
#include "kernels/parts/unaligned.cuh"
#include "kernels/ptx/async_copy.cuh"
#include "kernels/ptx/grid.cuh"

namespace switchblas {

// A step is issuePieces(), issueWhole() for every part, then advance(). A thread whose copies are
// unaligned or cut by an edge does its work in the first, and any other in the second.
template <class T, StagedTile kTile, int kThreads, bool kKeepInL1, int kShiftsInFlight>
class TileLoader {
 public:
  static constexpr bool kMajor = kTile.kMajor;

  // `corner` is that of the first tile, and `extent` the size of the matrix.
  __device__ TileLoader(const T* matrix, int64_t ld, Spot corner, Spot extent) : ld_(ld) {
    const Spot own = spotOfThread(kTile, threadIdx.x);
    source_ = matrix + (corner.along + own.along) + (corner.line + own.line) * ld;
    left_ = {ptx::pinned(extent.along - corner.along - own.along),
             ptx::pinned(extent.line - corner.line - own.line)};
    target_ = ptx::pinned(offsetOf(kTile, own));
    misalignment_ = static_cast<uint32_t>(reinterpret_cast<uintptr_t>(matrix) | ld * sizeof(T));
    spare_ = kLinesPerPass > kTile.size.line && own.line >= kTile.size.line;
  }

  // Asks L2 for the tile that is `steps` ahead.
  __device__ void prefetch(int steps) const {
    const Spot ahead = spotOf(kMajor, 0, steps * kDepth);
#pragma unroll 1
    for (int copy = 0; copy < kCopies; ++copy) {
      const Spot own = spotOfCopy(kTile, kThreads, copy);
      const Spot spot{own.along + ahead.along, own.line + ahead.line};
      if (!spare_ && isInside(spot)) ptx::prefetchToL2(sourceOf(spot));
    }
  }

  __device__ void issueWhole(uint32_t tile, bool wanted, int part = 0, int parts = 1) const {
    const bool enabled = wanted && !spare_ && copiesAreWhole();
    const T* line = source_;
#pragma unroll
    for (int copy = 0; copy < kCopies; ++copy) {
      const Spot spot = spotOfCopy(kTile, kThreads, copy);
      if (copy > 0 && spot.along == 0) line = ptx::opaque(line + kLinesPerPass * ld_);
      if (copy * parts / kCopies != part) continue;
      ptx::copyAsync<kTile.copyBytes, kKeepInL1>(movedBy(kTile, tile + target_, spot),
                                                 line + spot.along, isInside(spot), enabled);
    }
  }

  __device__ void issuePieces(uint32_t tile, bool wanted) const {
    if (__builtin_expect(wanted && !spare_ && !copiesAreWhole(), false)) copyInPieces(tile);
  }

  __device__ void advance() {
    const Spot step = spotOf(kMajor, 0, kDepth);
    source_ = sourceOf(step);
    left_ = {left_.along - step.along, left_.line - step.line};
  }

 private:
  static constexpr int kWidth = kTile.copyBytes / sizeof(T);
  static constexpr int kDepth = kMajor ? kTile.size.along : kTile.size.line;
  static constexpr int kLinesPerPass = kThreads / kTile.threadsPerLine;
  static constexpr int kCopies = copiesPerThread(kTile, kThreads);
  static_assert(kThreads % kTile.threadsPerLine == 0 && (kWidth == 1 || passesPerLine(kTile) == 1));

  __device__ bool isInside(Spot spot) const {
    return spot.along < left_.along && spot.line < left_.line;
  }

  __device__ const T* sourceOf(Spot spot) const { return source_ + spot.along + spot.line * ld_; }

  __device__ bool copiesAreWhole() const {
    const bool cut = left_.along > 0 && left_.along < kWidth;
    return kWidth == 1 || (misalignment_ % kTile.copyBytes == 0 && !cut);
  }

  __device__ void copyInPieces(uint32_t tile) const {
    if constexpr (sizeof(T) < 4) {
      if (misalignment_ % 4 != 0) return copyShifted(tile);
    }
#pragma unroll 1
    for (int copy = 0; copy < kCopies; ++copy) {
      const Spot spot = spotOfCopy(kTile, kThreads, copy);
      copyChunk(movedBy(kTile, tile + target_, spot), sourceOf(spot),
                isInside(spot) ? left_.along : 0);
    }
  }

  // `count` elements remain in the line from `source` on.
  __device__ void copyChunk(uint32_t target, const T* source, int count) const {
    if constexpr (sizeof(T) >= 4) {
#pragma unroll
      for (int i = 0; i < kWidth; ++i) {
        ptx::copyAsync<sizeof(T)>(target + i * sizeof(T), source + i, i < count);
      }
    } else if (misalignment_ % 8 == 0) {
      copyWords<8>(target, source, count);
    } else {
      copyWords<4>(target, source, count);
    }
  }

  // Lines that cp.async cannot read pass through registers, several chunks at a time.
  __device__ void copyShifted(uint32_t tile) const {
    constexpr int kInFlight = std::gcd(kCopies, kShiftsInFlight);
    constexpr int kTwoChunks = 2 * kWidth;
    // Two chunks of the matrix follow all lines but the last few.
    const int safeLines = ld_ <= 0 ? 0 : left_.line - (ld_ >= kTwoChunks ? 1 : kTwoChunks);
    // Otherwise the masks are worked out before the main loop, and crowd it.
    int length = left_.along;
    asm volatile("" : "+r"(length));
    prefetch(1);
#pragma unroll 1
    for (int first = 0; first < kCopies; first += kInFlight) {
      ShiftedChunk<T> chunks[kInFlight];
#pragma unroll
      for (int i = 0; i < kInFlight; ++i) {
        const Spot spot = spotOfCopy(kTile, kThreads, first + i);
        const int count = isInside(spot) ? length : 0;
        chunks[i].load(sourceOf(spot), count, count >= kTwoChunks || spot.line < safeLines);
      }
#pragma unroll
      for (int i = 0; i < kInFlight; ++i) {
        const Spot spot = spotOfCopy(kTile, kThreads, first + i);
        ptx::sharedAt<uint4>(movedBy(kTile, tile + target_, spot)) = chunks[i].value(length);
      }
    }
  }

  template <int kBytes>
  __device__ static void copyWords(uint32_t target, const T* source, int count) {
    constexpr int kPerWord = kBytes / sizeof(T);
#pragma unroll
    for (int i = 0; i < kWidth; i += kPerWord) {
      ptx::copyPrefixAsync<kBytes>(target + i * sizeof(T), source + i,
                                   min(max(count - i, 0), kPerWord) * sizeof(T));
    }
  }

  const T* source_;  // this thread's first element of the step
  int64_t ld_;
  Spot left_;  // from `source_` to the matrix's edges
  uint32_t target_;
  uint32_t misalignment_;  // the low bits that any line's address may have
  bool spare_;
};

}  // namespace switchblas
