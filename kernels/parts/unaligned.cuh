// Where tile_loader.cuh, gemv and the repack pass meet an unaligned operand: reads 16 bytes from
// any address as aligned loads and a shift.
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

// A chunk of at most `count` elements, then zeros.
template <class T, class Index>
__device__ uint4 loadElements(const T* source, Index count) {
  Pack<T, kChunkBytes / sizeof(T)> pack{};
#pragma unroll
  for (int i = 0; i < static_cast<int>(kChunkBytes / sizeof(T)); ++i) {
    if (i < count) pack.at[i] = source[i];
  }
  return *reinterpret_cast<const uint4*>(&pack);
}

// Elements `first` onwards of a column of `length`, with zeros past its end. Stays in the column.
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
  return loadElements(column + first, length - first);
}

// The same in two steps, so that loads can overlap, and with no slow way at the ends of columns. It
// may read, and then drops, other bytes of the aligned 16 that hold an element it needs.
template <class T>
class ShiftedChunk {
 public:
  // `count` elements remain in the column from `source` on. `hasRoom` says that the matrix goes on
  // for two chunks.
  __device__ void load(const T* source, int count, bool hasRoom) {
    const auto address = reinterpret_cast<uintptr_t>(source);
    shift_ = address % kChunkBytes;
    const auto* aligned = reinterpret_cast<const uint4*>(address - shift_);
    __builtin_assume(__isGlobal(aligned));
    if (count <= 0) return;
    if (hasRoom) {
      low_ = aligned[0];
      if (shift_ + min(count, kCount) * sizeof(T) > kChunkBytes) high_ = aligned[1];
    } else {
      low_ = loadElements(source, count);
      shift_ = 0;
    }
  }

  __device__ uint4 value(int count) const {
    const uint4 chunk = shiftChunk(low_, high_, shift_);
    constexpr int kElementBits = 8 * sizeof(T);
    const int bits = min(count, kCount) * kElementBits;
    const auto kept = [bits](uint32_t word, int index) {
      return word & __funnelshift_lc(~0u, 0, max(bits - 32 * index, 0));
    };
    return {kept(chunk.x, 0), kept(chunk.y, 1), kept(chunk.z, 2), kept(chunk.w, 3)};
  }

 private:
  static constexpr int kCount = kChunkBytes / sizeof(T);

  uint4 low_{};
  uint4 high_{};
  unsigned shift_ = 0;
};

}  // namespace switchblas
