// The pass before a wgmma kernel: copies operands to scratch in a form that it can read, with
// 16-byte aligned columns, and for TF32 with k contiguous.
#include <algorithm>

#include "kernels/parts/unaligned.cuh"
#include "kernels/passes/passes.hpp"
#include "kernels/ptx/grid.cuh"

namespace switchblas {
namespace {

constexpr int kThreads = 256;
constexpr int kChunksPerThread = 4;
constexpr int kSquare = 64;  // the side of what one block transposes

// A copy numbered in pieces of its target: 16-byte chunks, or squares if it transposes. The scratch
// limit keeps their count below 2^31.
struct Copy {
  RepackJob job;
  Divisor piecesDown;
  Divisor piecesAcross;
  int pieces = 0;
  int blocks = 0;
};

Copy describeCopy(const RepackJob& job, int elementBytes) {
  if (job.batch == 0) return {};
  const int64_t down = job.transposes ? ceilDiv(job.stored.rows, kSquare)
                                      : job.targetLd * elementBytes / kChunkBytes;
  const int64_t across = ceilDiv(job.stored.columns, job.transposes ? kSquare : 1);
  const auto pieces = static_cast<int>(down * across * job.batch);
  return {job, Divisor(static_cast<int>(down)), Divisor(static_cast<int>(across)), pieces,
          ceilDiv(pieces, job.transposes ? 1 : kThreads * kChunksPerThread)};
}

struct Piece {
  int down;
  int across;
  int batch;
};

__device__ Piece pieceAt(const Copy& copy, int index) {
  const int across = copy.piecesDown.divide(index);
  const int batch = copy.piecesAcross.divide(across);
  return {index - across * copy.piecesDown.value(), across - batch * copy.piecesAcross.value(),
          batch};
}

__device__ void transposeBlock(const Copy& copy, int block, const Problem& problem) {
  constexpr int kStride = kThreads / kSquare;
  __shared__ uint32_t square[kSquare][kSquare + 1];
  const RepackJob& job = copy.job;
  const Piece piece = pieceAt(copy, block);
  const int row = piece.down * kSquare;
  const int column = piece.across * kSquare;
  const int rows = static_cast<int>(job.stored.rows) - row;
  const int columns = static_cast<int>(job.stored.columns) - column;
  const int along = static_cast<int>(threadIdx.x % kSquare);
  const int line = static_cast<int>(threadIdx.x / kSquare);

  const uint32_t* source = batchOf<uint32_t>(job.source, piece.batch, problem) + column + along +
                           (row + line) * job.source.ld;
  uint32_t values[kSquare / kStride];
#pragma unroll
  for (int i = 0; i < kSquare; i += kStride) {
    values[i / kStride] = along < columns && line + i < rows ? source[i * job.source.ld] : 0;
  }
#pragma unroll
  for (int i = 0; i < kSquare; i += kStride) square[line + i][along] = values[i / kStride];
  // Each thread reads across the lines that other warps wrote.
  ptx::syncBlock();

  uint32_t* target = static_cast<uint32_t*>(job.target) + row + along +
                     (piece.batch * job.stored.columns + column + line) * job.targetLd;
#pragma unroll
  for (int i = 0; i < kSquare; i += kStride) {
    if (along < rows && line + i < columns) target[i * job.targetLd] = square[along][line + i];
  }
}

template <class T>
__device__ void copyBlock(const Copy& copy, int block, const Problem& problem) {
  const int first = block * kThreads * kChunksPerThread + static_cast<int>(threadIdx.x);
  uint4 chunks[kChunksPerThread];
#pragma unroll
  for (int i = 0; i < kChunksPerThread; ++i) {
    const Piece piece = pieceAt(copy, min(first + i * kThreads, copy.pieces - 1));
    const T* column =
        batchOf<T>(copy.job.source, piece.batch, problem) + piece.across * copy.job.source.ld;
    chunks[i] =
        loadChunk<T, int>(column, piece.down * (kChunkBytes / sizeof(T)), copy.job.stored.rows);
  }
#pragma unroll
  for (int i = 0; i < kChunksPerThread; ++i) {
    const int chunk = first + i * kThreads;
    if (chunk < copy.pieces) static_cast<uint4*>(copy.job.target)[chunk] = chunks[i];
  }
}

template <class T>
__global__ void __launch_bounds__(kThreads)
    repack(const __grid_constant__ Copy a, const __grid_constant__ Copy b,
           const __grid_constant__ Problem problem) {
  ptx::awaitPriorKernels();
  const int block = static_cast<int>(blockIdx.x);
  if constexpr (sizeof(T) == 4) {
    if (block >= a.blocks && b.job.transposes) return transposeBlock(b, block - a.blocks, problem);
  }
  copyBlock<T>(block < a.blocks ? a : b, block < a.blocks ? block : block - a.blocks, problem);
}

const void* repackFor(int elementBytes) {
  if (elementBytes == 1) return reinterpret_cast<const void*>(repack<uint8_t>);
  if (elementBytes == 2) return reinterpret_cast<const void*>(repack<uint16_t>);
  if (elementBytes == 4) return reinterpret_cast<const void*>(repack<uint32_t>);
  return reinterpret_cast<const void*>(repack<uint64_t>);
}

}  // namespace

cudaError_t launchPass(const Repack& pass, const Execution& execution) {
  Problem problem = pass.panel;
  const int elementBytes = sizeOf(problem.input);
  Copy a = describeCopy(pass.a, elementBytes);
  Copy b = describeCopy(pass.b, elementBytes);
  void* parameters[] = {&a, &b, &problem};
  return launchFunction(repackFor(elementBytes),
                        {static_cast<unsigned>(a.blocks + b.blocks), kThreads}, parameters,
                        {{}, execution.device, execution.stream});
}

}  // namespace switchblas
