// The epilogue's way to store an FP8 D: finishes the accumulators in registers, takes amax, scales
// and rounds them, and has the threads copy the bytes out of a chunk.
#pragma once

#include <cuda_fp8.h>

#include "kernels/wgmma/finish.cuh"

namespace switchblas::wgmma {

// m is a multiple of 16, so a warp's rows lie all inside D or all outside.
template <Config kConfig>
__device__ void raiseAmax(const Fragment<kConfig>& fragment) {
  const GemmArgs& args = fragment.args;
  if (args.operands.fp8Output.amax == nullptr) return;
  const int rowsLeft =
      static_cast<int>(args.problem.m - fragment.corner.row - fragment.layout.firstRowOfWarp());
  const int columnsLeft =
      static_cast<int>(args.problem.n - fragment.corner.column - fragment.layout.firstColumn());
  // Magnitudes order as their bits do, with NaN on top.
  unsigned largest = 0;
  fragment.forEach([&](float value, int block, int i) {
    if (block * kBlockRows < rowsLeft && AccumulatorLayout::columnOffset(i) < columnsLeft) {
      largest = max(largest, __float_as_uint(value) & 0x7fffffff);
    }
  });
  largest = __reduce_max_sync(kFullWarp, largest);
  if (fragment.layout.lane() == 0) {
    atomicMax(reinterpret_cast<unsigned*>(args.operands.fp8Output.amax), largest);
  }
}

template <__nv_fp8_interpretation_t kFormat, Config kConfig>
__device__ void roundAndStore(const Fragment<kConfig>& fragment, Chunks<kConfig>& chunks) {
  constexpr int kColumns = kConfig.chunkColumns(2);
  constexpr int kPacksPerColumn = kBlockRows / sizeof(uint4);
  constexpr int kColumnsPerPass = kGroupThreads / kPacksPerColumn;
  constexpr int kLd = kBlockRows + sizeof(uint4);  // spreads a warp's bytes over the banks
  static_assert(kConfig.n % kColumns == 0 && kColumns % kColumnsPerPass == 0);

  const GemmArgs& args = fragment.args;
  const Matrix& d = args.operands.d;
  const float scale = scaleAt({args.operands.fp8Output.scale}, 0);
  const int ownRow = fragment.layout.thread % kPacksPerColumn * sizeof(uint4);
  const int ownColumn = fragment.layout.thread / kPacksPerColumn;
  const int row = fragment.corner.row + ownRow;
  const int column = fragment.corner.column + ownColumn;
  char* const target = static_cast<char*>(const_cast<void*>(d.data)) + row + column * d.ld;
#pragma unroll
  for (int block = 0; block < fragment.kBlocks; ++block) {
    const int down = block * kBlockRows;
#pragma unroll
    for (int first = 0; first < kConfig.n; first += kColumns) {
      char* const own = chunks.buffer() + fragment.upperRow() + fragment.layout.firstColumn() * kLd;
#pragma unroll
      for (int i = 0; i < kColumns / 2; i += 2) {
        const float* acc = fragment.acc[block] + first / 2 + i;
        const unsigned pair =
            __nv_cvt_float2_to_fp8x2({scale * acc[0], scale * acc[1]}, __NV_SATFINITE, kFormat);
        const int across = AccumulatorLayout::columnOffset(i) * kLd;
        char* const at = own + AccumulatorLayout::rowOffset(i) + across;
        at[0] = static_cast<char>(pair);
        at[kLd] = static_cast<char>(pair >> 8);
      }
      const char* const written = chunks.seal() + ownRow + ownColumn * kLd;
#pragma unroll
      for (int next = 0; next < kColumns; next += kColumnsPerPass) {
        if (row + down >= args.problem.m || column + first + next >= args.problem.n) {
          break;
        }
        const int inChunk = next * kLd;
        *reinterpret_cast<uint4*>(target + down + (first + next) * d.ld) =
            *reinterpret_cast<const uint4*>(written + inChunk);
      }
    }
  }
}

template <Config kConfig>
__device__ void storeAsFp8(const Fragment<kConfig>& fragment, Chunks<kConfig>& chunks, float alpha,
                           bool readsC) {
  // With alpha = 0, NaN in A or B must not reach D.
  if (alpha == 0) fragment.forEach([](float& value, int, int) { value = 0; });
  finishInRegisters(fragment, chunks, alpha, readsC);
  raiseAmax(fragment);
  fragment.args.operands.fp8Output.format == Fp8Format::e5m2
      ? roundAndStore<__NV_E5M2>(fragment, chunks)
      : roundAndStore<__NV_E4M3>(fragment, chunks);
}

}  // namespace switchblas::wgmma
