// What a kernel with warpgroup roles does with its registers, whichever instruction multiplies:
// shares them out, holds them in place, and transposes them on their way to or from memory.
#pragma once

#include <cstdint>
#include <type_traits>

namespace switchblas::ptx {

// Keeps the compiler from moving other uses of these registers across this point, such as a
// wgmma's start or wait.
template <class T>
__device__ void pinRegisters(T& value) {
  if constexpr (std::is_array_v<T>) {
#pragma unroll
    for (auto& element : value) pinRegisters(element);
  } else if constexpr (std::is_same_v<T, float>) {
    asm volatile("" : "+f"(value)::"memory");
  } else if constexpr (std::is_pointer_v<T>) {
    asm volatile("" : "+l"(value)::"memory");
  } else {
    asm volatile("" : "+r"(value)::"memory");
  }
}

// Moves registers among warpgroups; all threads of a warpgroup call these together.
template <int kRegisters>
__device__ void growRegisters() {
  asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(kRegisters));
}

template <int kRegisters>
__device__ void shrinkRegisters() {
  asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(kRegisters));
}

__device__ inline float maxOrNan(float x, float y) {
  asm("max.NaN.f32 %0, %0, %1;" : "+f"(x) : "f"(y));
  return x;
}

// Transposes an 8 x 8 matrix of 16-bit elements, of which each lane of the warp holds two.
__device__ inline uint32_t transposed(uint32_t pair) {
  asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %0;" : "+r"(pair));
  return pair;
}

// Loads two 8 x 8 blocks of 16-bit elements. Lane l names line l % 8 of block l / 8.
__device__ inline void loadBlocks(uint32_t line, uint32_t (&blocks)[2]) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%0, %1}, [%2];"
               : "=r"(blocks[0]), "=r"(blocks[1])
               : "r"(line)
               : "memory");
}

// The same, transposed.
__device__ inline void loadTransposed(uint32_t line, uint32_t (&blocks)[2]) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0, %1}, [%2];"
               : "=r"(blocks[0]), "=r"(blocks[1])
               : "r"(line)
               : "memory");
}

// Stores two 8 x 8 blocks of 16-bit fragments. Lane l names line l % 8 of block l / 8.
__device__ inline void storeBlocks(uint32_t line, uint32_t b0, uint32_t b1) {
  asm volatile("stmatrix.sync.aligned.m8n8.x2.shared.b16 [%0], {%1, %2};" ::"r"(line), "r"(b0),
               "r"(b1)
               : "memory");
}

// The same, transposed.
__device__ inline void storeTransposed(uint32_t line, uint32_t b0, uint32_t b1) {
  asm volatile("stmatrix.sync.aligned.m8n8.x2.trans.shared.b16 [%0], {%1, %2};" ::"r"(line),
               "r"(b0), "r"(b1)
               : "memory");
}

__device__ inline void storeTransposed(uint32_t line, uint32_t b0, uint32_t b1, uint32_t b2,
                                       uint32_t b3) {
  asm volatile("stmatrix.sync.aligned.m8n8.x4.trans.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(line),
               "r"(b0), "r"(b1), "r"(b2), "r"(b3)
               : "memory");
}

}  // namespace switchblas::ptx
