// Below every kernel: element types on the device, packs of them, and the address of a batch.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <tuple>

#include "core/operands.hpp"

namespace switchblas {

constexpr int kWarpSize = 32;
constexpr unsigned kFullWarp = 0xffffffff;

// FP8 elements move as bytes.
template <DataType kType>
using Element = std::tuple_element_t<
    static_cast<size_t>(kType),
    std::tuple<__half, __nv_bfloat16, float, double, int8_t, int32_t, uint8_t, uint8_t, uint8_t>>;

template <DataType kInput>
using Accumulator = Element<accumulatorOf(kInput)>;

// Neighbouring elements that move in loads and stores of up to 16 bytes.
template <class T, int N>
struct alignas(sizeof(T) * N < 16 ? sizeof(T) * N : 16) Pack {
  T at[N];

  __device__ Pack& operator+=(const Pack& other) {
#pragma unroll
    for (int i = 0; i < N; ++i) at[i] += other.at[i];
    return *this;
  }
};

template <int N, class T>
__device__ Pack<T, N> loadPack(const T* address) {
  return *reinterpret_cast<const Pack<T, N>*>(address);
}

template <int N, class T>
__device__ void storePack(T* address, const Pack<T, N>& pack) {
  *reinterpret_cast<Pack<T, N>*>(address) = pack;
}

// Two floats rounded to a 16-bit type and packed, the first in the low half.
template <class T>
__device__ uint32_t roundPair(float x, float y) {
  if constexpr (std::is_same_v<T, __half>) {
    const __half2 pair = __floats2half2_rn(x, y);
    return reinterpret_cast<const uint32_t&>(pair);
  } else {
    const __nv_bfloat162 pair = __floats2bfloat162_rn(x, y);
    return reinterpret_cast<const uint32_t&>(pair);
  }
}

// The first element of one batch. Reads global memory if the problem has pointer arrays.
template <class T>
__device__ const T* batchOf(const Matrix& matrix, int64_t batch, const Problem& problem) {
  const T* base = problem.pointerArrays
                      ? static_cast<const T* const*>(matrix.data)[batch]
                      : static_cast<const T*>(matrix.data) + batch * matrix.batchStride;
  __builtin_assume(__isGlobal(base));
  return base + matrix.offset;
}

// Whether every column of a matrix starts on a multiple of `bytes`.
template <class T>
__device__ bool isAligned(const T* first, int64_t ld, int bytes) {
  return ((reinterpret_cast<uintptr_t>(first) | (ld * sizeof(T))) & (bytes - 1)) == 0;
}

}  // namespace switchblas
