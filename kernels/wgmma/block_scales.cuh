// FP8 scales that change along k, on their way to loop_fp8.cuh. A step is one block of k, so
// threads beside the producer put each step's scales in its stage, and consumers weigh the step's
// accumulators by them.
//
// A thread has two of the instruction's rows, but a quarter of its columns. So the rows take an
// operand whose scales are a vector, and kernels for a vector on B are swapped.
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
__device__ void loadScales(const GemmArgs& args, tma::WorkSource items, Shared<kConfig>& shared,
                           int run) {
  using Walk = WorkWalk<kConfig>;
  static_assert(kConfig.k() == kScaleBlock && scaleRunsOf(kConfig) <= kGroupThreads - kWarpSize);
  const int own = run * kScaleRunLines;
  const bool isOfA = own < kConfig.m;
  const Scale& scale = isOfA ? args.operands.scaleA : args.operands.scaleB;
  ptx::awaitPriorKernels<false>();
  Cursor<kConfig.stages()> place;
  for (WorkWalk<kConfig> walk{items}; walk.more(); walk.next()) {
    const Work work = walk.work();
    const int line = own + (isOfA ? work.row + Walk::rowInCluster()
                                  : work.column + Walk::columnInCluster() - kConfig.m);
    const int lines = static_cast<int>(isOfA ? args.problem.m : args.problem.n);
    const ScaleRun along = scaleRunOf(scale.isVector, line, {args.problem.k, lines});
    const bool copiesRun = line < lines && scale.isVector;
    const bool copiesOne = line < lines && !scale.isVector;
    const float* source = scale.data + along.first + work.firstStep * along.stride;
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

// A step's scales, for one thread in one block of 64 rows.
template <Config kConfig>
class StepScales {
 public:
  // `upperRow` is the thread's in that block, within the tile.
  __device__ StepScales(const float* ofStage, unsigned upperRow, bool columnsAreVector)
      : ofColumns_(ofStage + (kConfig.swapped ? 0 : kConfig.m)) {
    static_assert(kScaleBlock % kConfig.width() == 0 &&
                  kConfig.swapped == (kConfig.fp8Mode == Fp8Mode::vectorsOfB));
    const float* ofRows = ofStage + (kConfig.swapped ? kConfig.m : 0) + upperRow;
    const float square = columnsAreVector ? 1 : *ofColumns_;
    ofRows_[0] = ofRows[0] * square;
    ofRows_[1] = ofRows[8] * square;
  }

  template <int kCount>
  __device__ void addInSquare(float (&acc)[kCount], const float (&ofStep)[kCount]) const {
#pragma unroll
    for (int i = 0; i < kCount; ++i)
      acc[i] = fmaf(ofRows_[AccumulatorLayout::half(i)], ofStep[i], acc[i]);
  }

  template <int kCount>
  __device__ void addByColumns(float (&acc)[kCount], const float (&ofStep)[kCount]) const {
    const float* own = ofColumns_ + AccumulatorLayout{threadIdx.x}.firstColumn();
#pragma unroll
    for (int i = 0; i < kCount; ++i) {
      const float column = loadPack<2>(own + AccumulatorLayout::pairOffset(i)).at[i % 2];
      acc[i] = fmaf(ofRows_[AccumulatorLayout::half(i)] * column, ofStep[i], acc[i]);
    }
  }

 private:
  const float* ofColumns_;
  float ofRows_[2];
};

}  // namespace switchblas::wgmma
