// Weighs each step's FP8 sums by that step's scales. A step is one block of k.
#pragma once

#include "core/fp8_modes.hpp"
#include "kernels/wgmma/pipeline.cuh"

namespace switchblas::wgmma {

template <Config kConfig>
class BlockScales {
 public:
  // `firstRow` is the consumer's, within its block's tile.
  __device__ BlockScales(const GemmArgs& args, const Work& work, int firstRow) {
    using Walk = WorkWalk<kConfig>;
    const Problem& problem = args.problem;
    const Scale& a = args.operands.scaleA;
    const int row = work.row + Walk::rowInCluster() + firstRow +
                    threadIdx.x / kWarpSize % kGroupWarps * 16 + threadIdx.x % kWarpSize / 4;
    const int column = work.column + threadIdx.x % 4 * 2;
    const int lastRow = problem.m - 1;
    const int lastColumn = problem.n - 1;
    // Sums past an edge are never stored, so any scale will do for them.
    const ScaleRun upper = scaleRunOf(a.isVector, min(row, lastRow), {problem.k, problem.m});
    const ScaleRun lower = scaleRunOf(a.isVector, min(row + 8, lastRow), {problem.k, problem.m});
    const ScaleRun left = scaleRunOf(kByColumn, min(column, lastColumn), {problem.k, problem.n});
    nextOfA_ = a.data + upper.first + work.firstStep * upper.stride;
    nextOfB_ = args.operands.scaleB.data + left.first + work.firstStep * left.stride;
    strideA_ = upper.stride;
    strideB_ = left.stride;
    toLowerRow_ = lower.first - upper.first;
    columnsLeft_ = problem.n - column;
  }

  // Starts the next step's loads, which then arrive while it is multiplied.
  __device__ void advance() {
    rows_ = {nextOfA_[0], nextOfA_[toLowerRow_]};
    if constexpr (kByColumn) {
#pragma unroll
      for (int strip = 0; strip < kStrips; ++strip) {
        // n is even, so a pair is whole and aligned.
        if (strip * 8 < columnsLeft_) columns_[strip] = loadPack<2>(nextOfB_ + strip * 8);
      }
    } else {
      columns_[0].at[0] = *nextOfB_;
    }
    nextOfA_ += strideA_;
    nextOfB_ += strideB_;
  }

  // `i` counts sums as a Fragment does.
  __device__ void add(float& sum, float ofStep, int i) const {
    const float column = kByColumn ? columns_[i / 4].at[i % 2] : columns_[0].at[0];
    sum = fmaf(rows_.at[i / 2 % 2] * column, ofStep, sum);
  }

 private:
  static_assert(kConfig.k() == kScaleBlock && kScaleBlock % kConfig.n == 0);
  static_assert(kConfig.blocksPerConsumer() == 1 && kConfig.cluster.n == 1);
  static constexpr bool kByColumn = kConfig.blockScaling == BlockScaling::vectorOfB;
  static constexpr int kStrips = kConfig.n / 8;

  const float* nextOfA_;
  const float* nextOfB_;
  int strideA_;
  int strideB_;
  int toLowerRow_;
  int columnsLeft_;
  Pack<float, 2> rows_;
  Pack<float, 2> columns_[kStrips]{};
};

}  // namespace switchblas::wgmma
