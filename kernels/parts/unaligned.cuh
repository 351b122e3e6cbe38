// Reads 16 bytes from any address as aligned loads and a shift, without leaving a column.
#pragma once

#include "kernels/parts/element.cuh"

namespace switchblas {

constexpr int kChunkBytes = 16;

// The 16 bytes that start `shift` bytes (0 to 15) into `low`.
__device__ inline uint4 shiftChunk(uint4 low, uint4 high, unsigned shift) {
  uint32_t words[8] = {low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w};
#pragma unroll
  for (int i = 0; i < 6; ++i) words[i] = (shift & 8) != 0 ? words[i + 2] : words[i];
#pragma unroll
  for (int i = 0; i < 5; ++i) words[i] = (shift & 4) != 0 ? words[i + 1] : words[i];
  const unsigned bits = shift * 8;
  return {__funnelshift_r(words[0], words[1], bits), __funnelshift_r(words[1], words[2], bits),
          __funnelshift_r(words[2], words[3], bits), __funnelshift_r(words[3], words[4], bits)};
}

// Elements `first` onwards of a column of `length`, with zeros past its end.
template <class T, class Index>
__device__ uint4 loadChunk(const T* column, Index first, Index length) {
  constexpr int kCount = kChunkBytes / sizeof(T);
  const auto address = reinterpret_cast<uintptr_t>(column + first);
  const unsigned shift = address % kChunkBytes;
  const bool isInterior =
      shift == 0 ? first + kCount <= length : first >= kCount && first + 2 * kCount <= length;
  if (isInterior) {
    const auto* aligned = reinterpret_cast<const uint4*>(address - shift);
    __builtin_assume(__isGlobal(aligned));
    return shiftChunk(aligned[0], aligned[shift == 0 ? 0 : 1], shift);
  }
  Pack<T, kCount> pack{};
#pragma unroll
  for (int i = 0; i < kCount; ++i) {
    if (first + i < length) pack.at[i] = column[first + i];
  }
  return *reinterpret_cast<const uint4*>(&pack);
}

}  // namespace switchblas
