// Writes floats as hi + mid + lo in bf16, which holds all 24 bits, so that tensor cores can take
// FP32 products. Of the nine products of parts, the three smallest are below 2^-23 of the result
// together, and are left out.
#pragma once

#include <cuda_bf16.h>

#include <cstdint>

namespace switchblas {

// Two floats as packed bf16 pairs, the first in the low halves.
struct SplitPair {
  uint32_t hi;
  uint32_t mid;
  uint32_t lo;
};

// Notes values that the split cannot carry: Inf and NaN; about 2^60 and above, where a sum of
// products could overflow; and non-zero values below 2^-110, whose low parts underflow. A k step
// that holds one must be redone with FMAs.
class SplitGuard {
 public:
  __device__ void note(float x, float y, __nv_bfloat162 hi) {  // NOLINT(*-value-param)
    // Doubling drops the sign, and taking 1 makes zero the largest value.
    smallest_ = min(smallest_, min(__float_as_uint(x) * 2 - 1, __float_as_uint(y) * 2 - 1));
    squares_ = __hfma2(hi, hi, squares_);
  }

  __device__ bool tripped() const {
    return smallest_ < __float_as_uint(0x1p-110f) * 2 - 1 ||
           !(__low2float(squares_) + __high2float(squares_) < 0x1p120f);
  }

 private:
  uint32_t smallest_ = ~0u;
  __nv_bfloat162 squares_{__ushort_as_bfloat16(0), __ushort_as_bfloat16(0)};
};

__device__ inline SplitPair splitPair(float x, float y, SplitGuard& guard) {
  // Rounds both to bf16 and leaves the exact remainders in x and y.
  const auto takePart = [&] {
    const __nv_bfloat162 part = __floats2bfloat162_rn(x, y);
    const uint32_t bits = reinterpret_cast<const uint32_t&>(part);
    x -= __uint_as_float(bits << 16);
    y -= __uint_as_float(bits & 0xffff0000);
    return bits;
  };
  guard.note(x, y, __floats2bfloat162_rn(x, y));
  const uint32_t hi = takePart();
  const uint32_t mid = takePart();
  return {hi, mid, __byte_perm(__float_as_uint(x), __float_as_uint(y), 0x7632)};
}

}  // namespace switchblas
