// FP32 products of fragments on the bf16 tensor cores, 16 of k at a time.
#pragma once

#include "kernels/mma/fragment.cuh"
#include "kernels/parts/bf16_split.cuh"

namespace switchblas::mma {

using FloatFragment = Fragment<uint32_t, 4>;

struct SplitFragment {
  Fragment<uint32_t, 2> hi, mid, lo;
};

// Pairing the words of two groups permutes k, in the same way for A and B.
__device__ inline SplitFragment split(const FloatFragment& floats, SplitGuard& guard) {
  SplitFragment parts;
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    const int group = i / 2;
    const int strip = i % 2;
    const SplitPair pair = splitPair(__uint_as_float(floats.words[2 * group][strip]),
                                     __uint_as_float(floats.words[2 * group + 1][strip]), guard);
    parts.hi.words[group][strip] = pair.hi;
    parts.mid.words[group][strip] = pair.mid;
    parts.lo.words[group][strip] = pair.lo;
  }
  return parts;
}

// For values that the split cannot carry. Each lane takes its factors from the lanes that hold
// them.
template <int kDown, int kAcross>
__device__ void multiplyWithFmas(float (&sums)[kDown][2 * kAcross][4],
                                 const FloatFragment (&a)[kDown],
                                 const FloatFragment (&b)[kAcross]) {
#pragma unroll
  for (int group = 0; group < 4; ++group) {
#pragma unroll 1
    for (int word = 0; word < 4; ++word) {
      float fromA[kDown][2];
      float fromB[2 * kAcross][2];
      const auto take = [&](const FloatFragment& fragment, int strip, int line) {
        return __uint_as_float(
            __shfl_sync(kFullWarp, fragment.words[group][strip], 4 * line + word));
      };
      const Tile first = placeOfSum(threadIdx.x % kWarpSize, 0);
#pragma unroll
      for (int i = 0; i < 2 * kDown; ++i) fromA[i / 2][i % 2] = take(a[i / 2], i % 2, first.m);
#pragma unroll
      for (int i = 0; i < 4 * kAcross; ++i) {
        fromB[i / 2][i % 2] = take(b[i / 4], i / 2 % 2, first.n + i % 2);
      }
      forEachBlock<kDown, kAcross>([&](int down, int strip) {
#pragma unroll
        for (int i = 0; i < 4; ++i) {
          sums[down][strip][i] =
              fmaf(fromA[down][i / 2], fromB[strip][i % 2], sums[down][strip][i]);
        }
      });
    }
  }
}

// Tensor cores truncate as they add, so the six products start from zero, smallest first, and join
// the running sum by an ordinary addition.
template <int kDown, int kAcross>
__device__ void multiplySplit(float (&sums)[kDown][2 * kAcross][4], const FloatFragment (&a)[kDown],
                              const FloatFragment (&b)[kAcross]) {
  SplitGuard guard;
  SplitFragment partsA[kDown];
  SplitFragment partsB[kAcross];
#pragma unroll
  for (int i = 0; i < kDown; ++i) partsA[i] = split(a[i], guard);
#pragma unroll
  for (int i = 0; i < kAcross; ++i) partsB[i] = split(b[i], guard);
  if (__builtin_expect(__any_sync(kFullWarp, guard.tripped()), false)) {
    multiplyWithFmas(sums, a, b);
    return;
  }
  forEachBlock<kDown, kAcross>([&](int down, int strip) {
    const SplitFragment& x = partsA[down];
    const SplitFragment& y = partsB[strip / 2];
    float product[4] = {};
    multiplyStrip<DataType::bf16>(product, x.lo, y.hi, strip % 2);
    multiplyStrip<DataType::bf16>(product, x.hi, y.lo, strip % 2);
    multiplyStrip<DataType::bf16>(product, x.mid, y.mid, strip % 2);
    multiplyStrip<DataType::bf16>(product, x.mid, y.hi, strip % 2);
    multiplyStrip<DataType::bf16>(product, x.hi, y.mid, strip % 2);
    multiplyStrip<DataType::bf16>(product, x.hi, y.hi, strip % 2);
#pragma unroll
    for (int i = 0; i < 4; ++i) sums[down][strip][i] += product[i];
  });
}

}  // namespace switchblas::mma
