// Comes before the products in wgmma/loop_split.cuh and mma/split.cuh.
//
// Writes floats as hi + mid + lo in bf16, which holds all 24 bits, so that tensor cores can take
// FP32 products. Of the nine products of parts, the three smallest are below 2^-23 of the result
// together, and are left out.
//
// X times its own transpose must be symmetric, so swapping the factors must not change a bit. A
// tensor core adds the products of one instruction in no order. So hi x lo shares an instruction
// with lo x hi of the same k, and hi x mid with mid x hi.
#pragma once

#include <cuda_bf16.h>

#include <cstdint>

#include "kernels/parts/element.cuh"

namespace switchblas {

// Two floats as packed bf16 pairs, the first in the low halves.
struct SplitPair {
  uint32_t hi;
  uint32_t mid;
  uint32_t lo;
};

// Doubling drops the sign, and taking 1 makes zero the largest value.
__device__ inline uint32_t rankAboveZero(float x) { return __float_as_uint(x) * 2 - 1; }

constexpr float kSmallestSplit = 0x1p-110f;
constexpr float kLargestSplit = 0x1p60f;

// The split cannot carry Inf and NaN; values so large that a sum of products could overflow; and
// those so small that their low parts underflow. For one step of k, the elements in such a value's
// row or column take FMAs. No others may, or their bits would depend on their neighbours.
template <int N>
__device__ bool escapesSplit(const Pack<float, N>& values) {
  uint32_t smallest = ~0u;
  uint32_t largest = 0;
#pragma unroll
  for (const float value : values.at) {
    smallest = min(smallest, rankAboveZero(value));
    largest = max(largest, __float_as_uint(value) * 2);
  }
  return (smallest < rankAboveZero(kSmallestSplit)) | (largest > rankAboveZero(kLargestSplit));
}

// A cheaper test of many values. It trips if one of them escapesSplit(), and seldom otherwise.
class SplitGuard {
 public:
  __device__ void note(float x, float y) {
    smallest_ = min(smallest_, min(rankAboveZero(x), rankAboveZero(y)));
    const __nv_bfloat162 hi = __floats2bfloat162_rn(x, y);
    squares_ = __hfma2(hi, hi, squares_);
  }

  __device__ bool tripped() const {
    return smallest_ < rankAboveZero(kSmallestSplit) ||
           !(__low2float(squares_) + __high2float(squares_) < kLargestSplit * kLargestSplit);
  }

 private:
  uint32_t smallest_ = ~0u;
  __nv_bfloat162 squares_{__ushort_as_bfloat16(0), __ushort_as_bfloat16(0)};
};

__device__ inline SplitPair splitPair(float x, float y) {
  // Rounds both to bf16 and leaves the exact remainders in x and y.
  const auto takePart = [&] {
    const __nv_bfloat162 part = __floats2bfloat162_rn(x, y);
    const uint32_t bits = reinterpret_cast<const uint32_t&>(part);
    x -= __uint_as_float(bits << 16);
    y -= __uint_as_float(bits & 0xffff0000);
    return bits;
  };
  const uint32_t hi = takePart();
  const uint32_t mid = takePart();
  return {hi, mid, __byte_perm(__float_as_uint(x), __float_as_uint(y), 0x7632)};
}

}  // namespace switchblas
