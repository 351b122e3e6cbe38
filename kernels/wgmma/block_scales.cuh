// FP8 scales that change along k, on their way to loop_fp8.cuh. A step is one block of k, so
// threads beside the producer put each step's scales in its stage, and consumers weigh the step's
// accumulators by them.
#pragma once

#include "core/gemm_args.hpp"
#include "kernels/ptx/async_copy.cuh"
#include "kernels/wgmma/shared.cuh"

namespace switchblas::wgmma {

// Lines are copied in runs. A run within a square holds the square's scale in its first place.
constexpr int kScaleRunLines = 4;

constexpr int scaleRunsOf(const Config& config) {
  return config.scalesBlocks() ? (config.m + config.n) / kScaleRunLines : 0;
}

// One thread for each run of the tile's rows, then of its columns. A run past the operand's edge
// is left as it was, since its accumulators are never stored.
template <Config kConfig>
__device__ void loadScales(const GemmArgs& args, Shared<kConfig>& shared, int run) {
  using Walk = WorkWalk<kConfig>;
  static_assert(kConfig.k() == kScaleBlock && kConfig.movesRegisters() &&
                scaleRunsOf(kConfig) <= kGroupThreads - kWarpSize);
  const int own = run * kScaleRunLines;
  const bool isOfA = own < kConfig.m;
  const Scale& scale = isOfA ? args.operands.scaleA : args.operands.scaleB;
  ptx::awaitPriorKernels<false>();
  Cursor<kConfig.stages()> place;
  for (Walk walk{args.schedule}; walk.more(); walk.next()) {
    const Work work = walk.work();
    const int line = own + (isOfA ? work.row + Walk::rowInCluster()
                                  : work.column + Walk::columnInCluster() - kConfig.m);
    const int lines = static_cast<int>(isOfA ? args.problem.m : args.problem.n);
    const ScaleRun along = scaleRunOf(scale.isVector, line, {args.problem.k, lines});
    const bool copiesRun = line < lines && scale.isVector;
    const bool copiesOne = line < lines && !scale.isVector;
    const float* source = scale.data + along.first;
#pragma unroll 1
    for (int step = 0; step < work.steps; ++step, place.next(), source += along.stride) {
      shared.loads.awaitEmpty(place);
      const uint32_t target = ptx::sharedAddress(shared.scales(place.stage) + own);
      ptx::copyAsync<kScaleRunLines * sizeof(float), false>(target, source, true, copiesRun);
      ptx::copyAsync<sizeof(float)>(target, source, true, copiesOne);
      // Also past an edge, since the barrier counts every run.
      shared.loads.full[place.stage].arriveAfterCopies();
    }
  }
  // The thread must outlive its copies.
  ptx::commitCopies();
  ptx::awaitCopies<0>();
}

// Adds one block of a step's accumulators to the running ones.
// `upperRow` is the thread's in that block, within the tile.
template <Config kConfig, int kCount>
__device__ void addScaled(float (&acc)[kCount], const float (&ofStep)[kCount], const float* scales,
                          unsigned upperRow, bool rowsAreVector) {
  const unsigned mask = rowsAreVector ? ~0u : ~(kScaleRunLines - 1u);
  const float* ofRows = scales + (upperRow & mask);
  const float* ofColumns = scales + kConfig.m;
  const float rows[2] = {ofRows[0], ofRows[8]};
  if constexpr (kConfig.fp8Mode == Fp8Mode::squaresOfB) {
    static_assert(kScaleBlock % kConfig.n == 0);
    const float column = *ofColumns;
#pragma unroll
    for (int i = 0; i < kCount; ++i)
      acc[i] = fmaf(rows[AccumulatorLayout::half(i)] * column, ofStep[i], acc[i]);
  } else {
    const AccumulatorLayout layout{threadIdx.x % kGroupThreads};
    const auto addWith = [&](float lower) {
#pragma unroll
      for (int i = 0; i < kCount; ++i) {
        const float column =
            loadPack<2>(ofColumns + layout.firstColumn() + AccumulatorLayout::pairOffset(i))
                .at[i % 2];
        acc[i] =
            fmaf((AccumulatorLayout::half(i) == 0 ? rows[0] : lower) * column, ofStep[i], acc[i]);
      }
    };
    // Within a square both rows have one scale, which saves a multiplication in four.
    rowsAreVector ? addWith(rows[1]) : addWith(rows[0]);
  }
}

}  // namespace switchblas::wgmma
