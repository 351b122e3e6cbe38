// Products with a short k on CUDA cores, many tiles to a block: batches of tiny matrices, and
// tall, skinny ones. A thread makes 4 rows of a few columns straight from global memory. The
// threads of a tile share operands through L1, so there is no shared memory and no barrier.
#include "kernels/parts/output.cuh"
#include "kernels/ptx/grid.cuh"
#include "kernels/tiny/config.hpp"

namespace switchblas {
namespace tiny {

// An operand as runs of kRun elements: along m for A, along k for B.
template <class In>
struct Runs {
  const In* data;
  int64_t along;   // stride within a run
  int64_t across;  // stride between runs
  int length;      // of the matrix, along the runs
  int count;       // of the matrix, across them

  __device__ Runs(const In* first, int64_t ld, bool transposed, int64_t length, int64_t count)
      : data(first),
        along(transposed ? ld : 1),
        across(transposed ? 1 : ld),
        length(static_cast<int>(length)),
        count(static_cast<int>(count)) {}

  __device__ bool hasWholePacks() const {
    return along == 1 && length % kRun == 0 && isAligned(data, across, alignof(Pack<In, kRun>));
  }

  template <bool kWholePacks>
  __device__ Pack<In, kRun> load(int first, int index) const {
    Pack<In, kRun> run{};
    if constexpr (kWholePacks) {
      if (index < count && first < length) run = loadPack<kRun>(data + first + index * across);
    } else {
#pragma unroll
      for (int i = 0; i < kRun; ++i) {
        if (index < count && first + i < length) {
          run.at[i] = data[(first + i) * along + index * across];
        }
      }
    }
    return run;
  }
};

template <Config kConfig, bool kWholePacks, class In, class Acc>
__device__ void multiply(Pack<Acc, kRun> (&acc)[kConfig.columnsPerThread], const Runs<In>& a,
                         const Runs<In>& b, int row, int column) {
  constexpr int kDepth = kWholePacks ? kConfig.tile.k : kRun;
#pragma unroll 1
  for (int k = 0; k < a.count; k += kDepth) {
    Pack<In, kRun> fromA[kDepth];
    Pack<In, kRun> fromB[kConfig.columnsPerThread][kDepth / kRun];
#pragma unroll
    for (int i = 0; i < kDepth; ++i) {
      fromA[i] = a.template load<kWholePacks>(row, k + i);
      if (i % kRun != 0) continue;
#pragma unroll
      for (int j = 0; j < kConfig.columnsPerThread; ++j) {
        fromB[j][i / kRun] =
            b.template load<kWholePacks>(k + i, column + j * kConfig.threadsAcross());
      }
    }
#pragma unroll
    for (int i = 0; i < kDepth; ++i) {
#pragma unroll
      for (int j = 0; j < kConfig.columnsPerThread; ++j) {
        const auto factor = static_cast<Acc>(fromB[j][i / kRun].at[i % kRun]);
#pragma unroll
        for (int r = 0; r < kRun; ++r) acc[j].at[r] += static_cast<Acc>(fromA[i].at[r]) * factor;
      }
    }
  }
}

#define SWITCHBLAS_ENTRY "kernels/tiny/entry.cuh"
#include "tiny_kernels.inc"

}  // namespace tiny

void SWITCHBLAS_APPEND_SHARD(Catalogue& catalogue) {
#define SWITCHBLAS_ADD(name, config) \
  catalogue.add(describe(config), reinterpret_cast<const void*>(tiny::name), launchSchedule);
  SWITCHBLAS_EACH_KERNEL(SWITCHBLAS_ADD)
}

}  // namespace switchblas
