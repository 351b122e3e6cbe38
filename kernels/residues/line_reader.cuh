// How the passes before the product read an operand. Eight neighbouring threads share a line, and
// take its elements in turn. Whichever way the matrix lies, a warp then reads whole sectors, and a
// line gives the same bits. The order of k within a step is that of the threads, in A as in B.
#pragma once

#include "kernels/parts/element.cuh"
#include "kernels/ptx/async_copy.cuh"
#include "kernels/ptx/grid.cuh"
#include "kernels/residues/guard.hpp"

namespace switchblas::residues {

constexpr int kThreadsOfLine = 8;
constexpr int kLinesOfBlock = 32;
constexpr int kPassThreads = kThreadsOfLine * kLinesOfBlock;
constexpr int kRun = kStepDepth / kThreadsOfLine;  // one thread's elements of a step

static __constant__ const System kRealSystem = makeSystem(1);
static __constant__ const System kComplexSystem = makeSystem(2);

template <int kParts>
__device__ const System& systemOf() {
  return kParts == 1 ? kRealSystem : kComplexSystem;
}

template <int kParts>
__device__ const Basis& basisFor(int moduli) {
  return systemOf<kParts>().bases[moduli - fewestModuli(kParts)];
}

__device__ inline int3 blockPlace() {
  return {static_cast<int>(blockIdx.x), static_cast<int>(blockIdx.y), static_cast<int>(blockIdx.z)};
}

__device__ inline int lineInBlock() { return static_cast<int>(threadIdx.x / kThreadsOfLine); }
__device__ inline int threadInLine() { return static_cast<int>(threadIdx.x % kThreadsOfLine); }

// This thread's elements of the step that starts at `first`; zeros from `end` on.
template <int kParts>
__device__ void readRun(const double* line, int64_t depthStride, int first, int end,
                        double (&run)[kRun][kParts]) {
  const int k = first + threadInLine();
  const double* source = line + depthStride * kParts * k;
#pragma unroll
  for (int i = 0; i < kRun; ++i) {
#pragma unroll
    for (int part = 0; part < kParts; ++part) {
      run[i][part] = i * kThreadsOfLine < end - k ? __ldg(source + part) : 0;
    }
    source = ptx::opaque(source + depthStride * kParts * kThreadsOfLine);
  }
}

// The low bytes of four numbers.
template <class T>
__device__ uint32_t wordOf(T first, T second, T third, T fourth) {
  return __byte_perm(__byte_perm(first, second, 0x40), __byte_perm(third, fourth, 0x40), 0x5410);
}

using RunOfBytes = Pack<uint32_t, kRun / 4>;

// `take(i, bytes)` gives the byte of the run's element `i` in each plane.
template <class Byte, int kParts, class Take>
__device__ void gatherBytes(RunOfBytes (&planes)[kParts], Take take) {
#pragma unroll
  for (int word = 0; word < kRun / 4; ++word) {
    Byte bytes[4][kParts];
#pragma unroll
    for (int i = 0; i < 4; ++i) take(4 * word + i, bytes[i]);
#pragma unroll
    for (int plane = 0; plane < kParts; ++plane) {
      planes[plane].at[word] =
          wordOf(bytes[0][plane], bytes[1][plane], bytes[2][plane], bytes[3][plane]);
    }
  }
}

}  // namespace switchblas::residues
