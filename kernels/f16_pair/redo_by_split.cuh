// Takes refused sums again from three bf16 parts, with the products of wgmma/loop_split.cuh. The
// ring is busy with the next tile, so the consumer splits a strip of columns at a time into the
// chunks of the epilogue.
#pragma once

#include "kernels/f16_pair/loop_pair.cuh"
#include "kernels/wgmma/chunks.cuh"
#include "kernels/wgmma/loop_split.cuh"

namespace switchblas::f16_pair {

// The pairs of a run go to the four groups of k, in A and B alike.
__device__ inline SplitPair splitPairOf(const Run& run, int group) {
  const int first = 2 * group;
  return splitPair(run.at[first], run.at[first + 1]);
}

template <int kColumns>
__device__ void storeSplitColumn(char* chunk, const Run& run, unsigned thread) {
  using wgmma::Part;
#pragma unroll
  for (int group = 0; group < wgmma::kGroupsPerStep; ++group) {
    const auto wordOf = [&](Part part) -> uint32_t& {
      return reinterpret_cast<uint32_t*>(chunk + wgmma::groupOffset(kColumns, part, group))[thread];
    };
    const SplitPair pair = splitPairOf(run, group);
    wordOf(Part::hi) = pair.hi;
    wordOf(Part::mid) = pair.mid;
    wordOf(Part::lo) = pair.lo;
  }
}

// For a whole consumer, which must meet again before it reuses its chunks.
template <Config kConfig>
__device__ void redoBySplit(const Share& share, Mask<kConfig> redone, Sums<kConfig>& sums,
                            wgmma::Chunks<kConfig>& chunks) {
  constexpr Config kStrip{.n = kConfig.n % 64 == 0 ? 64 : 32};
  constexpr int kColumnsAtOnce = wgmma::kGroupThreads / 4;
  static_assert(kStrip.n * kDoubleStep * wgmma::kSplitParts * 2 <= 2 * kConfig.chunkBytes());
  char* const strip = chunks.shared().chunks[chunks.consumer()][0];
  const Lines rows = share.rows();
  const Lines columns = share.columns();
  const unsigned thread = share.layout.thread;
  int ownColumn = share.column + static_cast<int>(thread / 4);
  Run nextRows[2];
  Run nextColumns[kStrip.n / kColumnsAtOnce];
  const auto fetch = [&](int first, int step) {
    const int k = step + static_cast<int>(thread % 4) * kRunLength;
    // Otherwise each column's address is kept through the loop, and they spill.
    ptx::pinRegisters(ownColumn);
#pragma unroll
    for (int i = 0; i < kStrip.n; i += kColumnsAtOnce) {
      nextColumns[i / kColumnsAtOnce] = columns.run(ownColumn + first + i, k, share.depths.end);
    }
    if (first > 0) return;
    nextRows[0] = rows.run(share.rowOf(0), k, share.depths.end);
    nextRows[1] = rows.run(share.rowOf(2), k, share.depths.end);
  };

  fetch(0, share.depths.first);
#pragma unroll
  for (int i = 0; i < kConfig.n / 2; ++i) sums[i] = redone.has(i) ? 0 : sums[i];
#pragma unroll 1
  for (int step = share.depths.first; step < share.depths.end; step += kDoubleStep) {
    share.prefetchAfter<kConfig.n>(step, rows, columns);
    wgmma::SplitA parts;
#pragma unroll
    for (int i = 0; i < kRunLength; ++i) {
      parts.set(i / 2, i % 2, splitPairOf(nextRows[i % 2], i / 2));
    }
    redone.pin();
#pragma unroll
    for (int first = 0; first < kConfig.n; first += kStrip.n) {
      // No warp still reads the strip before, and no store the tile before.
      chunks.template awaitStores<0>();
#pragma unroll
      for (int i = 0; i < kStrip.n; i += kColumnsAtOnce) {
        storeSplitColumn<kStrip.n>(strip + ptrdiff_t{i} * wgmma::kGroupRowBytes,
                                   nextColumns[i / kColumnsAtOnce], thread);
      }
      ptx::publishSharedStores();
      // Not before, or that fence would wait for these loads.
      const bool isLast = first + kStrip.n == kConfig.n;
      fetch(isLast ? 0 : first + kStrip.n, isLast ? step + kDoubleStep : step);
      // Every thread's columns are there.
      chunks.seal();
      float ofStep[kStrip.n / 2];
      parts.pin();
      ptx::pinRegisters(ofStep);
      ptx::beginWgmmas();
      wgmma::multiplyParts<kStrip>(ofStep, parts,
                                   ptx::unswizzledDescriptor(ptx::sharedAddress(strip)));
      ptx::commitWgmmas();
      ptx::awaitWgmmas<0>();
      ptx::pinRegisters(ofStep);
#pragma unroll
      for (int i = 0; i < kStrip.n / 2; ++i) {
        float& sum = sums[first / 2 + i];
        if (redone.has(first / 2 + i)) sum = fmaf(ofStep[i], kUnscaleSums, sum);
      }
    }
  }
}

}  // namespace switchblas::f16_pair
