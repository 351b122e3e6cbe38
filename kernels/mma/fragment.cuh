// What a Warp does with each slice of k: reads fragments from a tile in shared memory, and
// multiplies two of them on the tensor cores.
#pragma once

#include "kernels/mma/layout.hpp"
#include "kernels/parts/element.cuh"
#include "kernels/ptx/async_copy.cuh"
#include "kernels/ptx/mma.cuh"

namespace switchblas::mma {

template <class Word, int kGroups>
struct Fragment {
  Word words[kGroups][2];  // by group, then strip
};

// One word of a tile that ldmatrix cannot serve. `first` is the address of spotOfLane().
template <class Word, StagedTile kTile>
__device__ Word gatherWord(uint32_t first, int side, int k) {
  const auto addressOf = [&](int i) {
    return movedBy(kTile, first, spotOf(kTile.kMajor, side, k + i));
  };
  if constexpr (kTile.elementBytes == sizeof(Word)) {
    return ptx::sharedAt<Word>(addressOf(0));
  } else {
    Word word = 0;
#pragma unroll
    for (int i = 0; i < 4; ++i) word |= Word{ptx::sharedAt<uint8_t>(addressOf(i))} << 8 * i;
    return word;
  }
}

// The fragment that lies `side` and `k` past the warp's first one.
template <StagedTile kTile, bool kIsA, class Word, int kGroups>
__device__ void loadFragment(Fragment<Word, kGroups>& fragment, uint32_t first, int side, int k) {
  constexpr int kDepth = depthOfGroup(kTile.elementBytes);
  if constexpr (loadsMatrices(kTile.kMajor, kTile.elementBytes)) {
#pragma unroll
    for (int group = 0; group < kGroups; group += 2) {
      const uint4 loaded = ptx::loadMatrices<!kTile.kMajor>(
          movedBy(kTile, first, spotOf(kTile.kMajor, side, k + group * kDepth)));
      const uint32_t words[] = {loaded.x, loaded.y, loaded.z, loaded.w};
#pragma unroll
      for (int matrix = 0; matrix < 4; ++matrix) {
        const Quarter quarter = quarterOf(kIsA, matrix);
        fragment.words[group + quarter.group][quarter.strip] = words[matrix];
      }
    }
  } else {
#pragma unroll
    for (int i = 0; i < 2 * kGroups; ++i) {
      fragment.words[i / 2][i % 2] =
          gatherWord<Word, kTile>(first, side + i % 2 * kStrip, k + i / 2 * kDepth);
    }
  }
}

// Calls `visit(fragment of A, strip of B)` for each 16 x 8 block of a warp's accumulators.
template <int kDown, int kAcross, class Visit>
__device__ void forEachBlock(Visit visit) {
#pragma unroll
  for (int block = 0; block < kDown * 2 * kAcross; ++block) visit(block % kDown, block / kDown);
}

// Adds the product of `a` and one strip of `b` to a 16 x 8 block.
template <DataType kInput, class Acc, class Word, int kGroups>
__device__ void multiplyStrip(Acc (&acc)[4], const Fragment<Word, kGroups>& a,
                              const Fragment<Word, kGroups>& b, int strip) {
  Word fromA[2 * kGroups];
  Word fromB[kGroups];
#pragma unroll
  for (int group = 0; group < kGroups; ++group) {
    fromA[2 * group] = a.words[group][0];
    fromA[2 * group + 1] = a.words[group][1];
    fromB[group] = b.words[group][strip];
  }
  ptx::mma<kInput>(acc, fromA, fromB);
}

__device__ inline void roundToTf32(Fragment<uint32_t, 2>& fragment) {
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    fragment.words[i / 2][i % 2] = ptx::roundToTf32(fragment.words[i / 2][i % 2]);
  }
}

}  // namespace switchblas::mma
