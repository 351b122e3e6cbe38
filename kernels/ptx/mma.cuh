// Warp-wide matrix instructions: ldmatrix, and mma.sync on a 16 x 8 block of accumulators.
#pragma once

#include <cstdint>

#include "core/data_type.hpp"

namespace switchblas::ptx {

// Four 8 x 16-byte matrices. Lane 8 i + r gives the address of row r of matrix i.
template <bool kTransposed>
__device__ uint4 loadMatrices(uint32_t address) {
  uint4 words;
#define SWITCHBLAS_LOAD(option)                                                          \
  asm volatile("ldmatrix.sync.aligned.m8n8.x4" option ".shared.b16 {%0,%1,%2,%3}, [%4];" \
               : "=r"(words.x), "=r"(words.y), "=r"(words.z), "=r"(words.w)              \
               : "r"(address)                                                            \
               : "memory")
  if constexpr (kTransposed) {
    SWITCHBLAS_LOAD(".trans");
  } else {
    SWITCHBLAS_LOAD("");
  }
#undef SWITCHBLAS_LOAD
  return words;
}

#define SWITCHBLAS_MMA(shapeAndTypes, acc, word)                        \
  asm volatile("mma.sync.aligned." shapeAndTypes                        \
               " {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};" \
               : acc(d[0]), acc(d[1]), acc(d[2]), acc(d[3])             \
               : word(a[0]), word(a[1]), word(a[2]), word(a[3]), word(b[0]), word(b[1]))

// d += a b over 32 bytes of k. f32 inputs are taken as TF32.
template <DataType kInput, class Acc>
__device__ void mma(Acc (&d)[4], const uint32_t (&a)[4], const uint32_t (&b)[2]) {
  if constexpr (kInput == DataType::f16) {
    SWITCHBLAS_MMA("m16n8k16.row.col.f32.f16.f16.f32", "+f", "r");
  } else if constexpr (kInput == DataType::bf16) {
    SWITCHBLAS_MMA("m16n8k16.row.col.f32.bf16.bf16.f32", "+f", "r");
  } else if constexpr (kInput == DataType::f32) {
    SWITCHBLAS_MMA("m16n8k8.row.col.f32.tf32.tf32.f32", "+f", "r");
  } else {
    SWITCHBLAS_MMA("m16n8k32.row.col.s32.s8.s8.s32", "+r", "r");
  }
}

// d += a b over 4 of k. Hopper runs the 8-row form at half speed, and Ampere has no other.
template <DataType>
__device__ void mma(double (&d)[4], const double (&a)[2], const double (&b)[1]) {
#if __CUDA_ARCH__ >= 900
  asm volatile(
      "mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, "
      "{%0,%1,%2,%3};"
      : "+d"(d[0]), "+d"(d[1]), "+d"(d[2]), "+d"(d[3])
      : "d"(a[0]), "d"(a[1]), "d"(b[0]));
#else
#pragma unroll
  for (int half = 0; half < 2; ++half) {
    const int first = 2 * half;
    asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
                 : "+d"(d[first]), "+d"(d[first + 1])
                 : "d"(a[half]), "d"(b[0]));
  }
#endif
}

// The same over 8 of k.
template <DataType kInput>
__device__ void mma(double (&d)[4], const double (&a)[4], const double (&b)[2]) {
#if __CUDA_ARCH__ >= 900
  SWITCHBLAS_MMA("m16n8k8.row.col.f64.f64.f64.f64", "+d", "d");
#else
  mma<kInput>(d, {a[0], a[1]}, {b[0]});
  mma<kInput>(d, {a[2], a[3]}, {b[1]});
#endif
}

#undef SWITCHBLAS_MMA

// Rounds the bits of a float to the nearest TF32, ties to even. NaN stays NaN.
__device__ inline uint32_t roundToTf32(uint32_t bits) {
#if __CUDA_ARCH__ >= 900
  asm("cvt.rn.tf32.f32 %0, %1;" : "=r"(bits) : "f"(__uint_as_float(bits)));
  return bits;
#else
  const uint32_t rounded = (bits + 0xfff + (bits >> 13 & 1)) & 0xffffe000;
  return isnan(__uint_as_float(bits)) ? 0x7fffe000 : rounded;
#endif
}

}  // namespace switchblas::ptx
