// Copies operands whose columns are not 16-byte aligned to scratch, where TMA can read them.
#include <algorithm>

#include "kernels/parts/unaligned.cuh"
#include "kernels/passes/passes.hpp"
#include "kernels/ptx/grid.cuh"

namespace switchblas {
namespace {

constexpr int kThreads = 256;
constexpr int kChunksPerThread = 4;

// A copy numbered in 16-byte chunks of its target. The scratch limit keeps those below 2^31.
struct Copy {
  RepackJob job;
  Divisor chunksPerColumn;
  Divisor columns;
  int chunks = 0;
  int blocks = 0;
};

Copy describeCopy(const RepackJob& job, int elementBytes) {
  if (job.batch == 0) return {};
  const auto perColumn = static_cast<int>(job.targetLd * elementBytes / kChunkBytes);
  const auto chunks = static_cast<int>(perColumn * job.stored.columns * job.batch);
  return {job, Divisor(perColumn), Divisor(static_cast<int>(job.stored.columns)), chunks,
          ceilDiv(chunks, kThreads * kChunksPerThread)};
}

template <class T>
__device__ void copyBlock(const Copy& copy, int block, const Problem& problem) {
  const int first = block * kThreads * kChunksPerThread + threadIdx.x;
  uint4 chunks[kChunksPerThread];
#pragma unroll
  for (int i = 0; i < kChunksPerThread; ++i) {
    const int chunk = min(first + i * kThreads, copy.chunks - 1);
    const int column = copy.chunksPerColumn.divide(chunk);
    const int batch = copy.columns.divide(column);
    const int row = (chunk - column * copy.chunksPerColumn.value()) * (kChunkBytes / sizeof(T));
    const T* source = batchOf<T>(copy.job.source, batch, problem) +
                      (column - batch * copy.columns.value()) * copy.job.source.ld;
    chunks[i] = loadChunk(source, row, static_cast<int>(copy.job.stored.rows));
  }
#pragma unroll
  for (int i = 0; i < kChunksPerThread; ++i) {
    const int chunk = first + i * kThreads;
    if (chunk < copy.chunks) static_cast<uint4*>(copy.job.target)[chunk] = chunks[i];
  }
}

template <class T>
__global__ void __launch_bounds__(kThreads)
    repack(const __grid_constant__ Copy a, const __grid_constant__ Copy b,
           const __grid_constant__ Problem problem) {
  ptx::awaitPriorKernels();
  const int block = blockIdx.x;
  copyBlock<T>(block < a.blocks ? a : b, block < a.blocks ? block : block - a.blocks, problem);
}

const void* repackFor(int elementBytes) {
  if (elementBytes == 1) return reinterpret_cast<const void*>(repack<uint8_t>);
  if (elementBytes == 2) return reinterpret_cast<const void*>(repack<uint16_t>);
  if (elementBytes == 4) return reinterpret_cast<const void*>(repack<uint32_t>);
  return reinterpret_cast<const void*>(repack<uint64_t>);
}

}  // namespace

cudaError_t launchRepack(const RepackJobs& jobs, const Launch& launch) {
  Problem problem = launch.args.problem;
  const int elementBytes = sizeOf(problem.input);
  Copy a = describeCopy(jobs.a, elementBytes);
  Copy b = describeCopy(jobs.b, elementBytes);
  void* parameters[] = {&a, &b, &problem};
  return launchFunction(repackFor(elementBytes),
                        {static_cast<unsigned>(a.blocks + b.blocks), kThreads}, parameters, launch);
}

}  // namespace switchblas
