// Takes refused sums again from the operands themselves, on CUDA cores, since most of these GPUs
// have next to no FP64. Each step of 32 is a chain of fused multiply-adds from zero, and the steps
// join in order by float adds. A few sums are taken one by one and many as a tile, with the same
// operations on the same values, so an element's bits never depend on which others are refused.
#pragma once

#include "kernels/mma_pair/warp.cuh"

namespace switchblas::mma_pair {

using f16_pair::Depths;
using f16_pair::kRunLength;
using f16_pair::Lines;
using f16_pair::Run;

template <int N>
__device__ float plusProducts(float sum, const Pack<float, N>& x, const Pack<float, N>& y) {
#pragma unroll
  for (int i = 0; i < N; ++i) sum = fmaf(x.at[i], y.at[i], sum);
  return sum;
}

// For a whole warp, whose lanes take a step each.
__device__ inline float sumOfOne(const GemmArgs& args, const Work& work, int row, int column) {
  const Lines rows(args, false, work.batch);
  const Lines columns(args, true, work.batch);
  const Depths depths(work, kStepDepth, args.problem);
  const auto lane = static_cast<int>(threadIdx.x % kWarpSize);
  float sum = 0;
#pragma unroll 1
  for (int first = depths.first; first < depths.end; first += kWarpSize * kStepDepth) {
    float ofStep = 0;
#pragma unroll 2
    for (int along = 0; along < kStepDepth; along += kRunLength) {
      const int k = first + lane * kStepDepth + along;
      ofStep = plusProducts(ofStep, rows.run(work.row + row, k, depths.end),
                            columns.run(work.column + column, k, depths.end));
    }
#pragma unroll
    for (int step = 0; step < kWarpSize; ++step) sum += __shfl_sync(kFullWarp, ofStep, step);
  }
  return sum;
}

// For a whole warp that has stored its sums. Each is replaced by the thread that stored it.
template <Blocking kBlocking, class AccTile>
__device__ void redoOneByOne(const GemmArgs& args, const Work& work,
                             typename Warp<kBlocking>::Masks& refused, AccTile& tile) {
  const Warp<kBlocking> warp;
#pragma unroll
  for (int strip = 0; strip < Warp<kBlocking>::kStrips; ++strip) {
    int own = refused[strip].take();
    while (const unsigned lanes = __ballot_sync(kFullWarp, own >= 0)) {
      const int owner = __ffs(static_cast<int>(lanes)) - 1;
      const int row = __shfl_sync(kFullWarp, warp.rowOf(strip, own), owner);
      const int column = __shfl_sync(kFullWarp, warp.columnOf(own), owner);
      const float sum = sumOfOne(args, work, row, column);
      if (warp.layout.lane() != owner) continue;
      tile.at(row, column) = sum;
      own = refused[strip].take();
    }
  }
}

// One step of an operand's tile, on its way through a block's registers.
template <int kLines, int kThreads>
class StepInFlight {
 public:
  __device__ void fetch(const Lines& lines, int firstLine, int k, int end) {
#pragma unroll
    for (int i = 0; i < kRuns; ++i)
      runs_[i] = lines.run(firstLine + spotOf(i).line, k + spotOf(i).along, end);
  }

  __device__ void store(float* step) const {
#pragma unroll
    for (int i = 0; i < kRuns; ++i)
      storePack(step + (spotOf(i).line * kFloatsPerLine + spotOf(i).along), runs_[i]);
  }

 private:
  static constexpr int kRuns = kLines * kStepDepth / (kRunLength * kThreads);
  static_assert(kRuns * kRunLength * kThreads == kLines * kStepDepth);

  __device__ static Spot spotOf(int nth) {
    return spotOfRun(kLines, kRunLength, kThreads, static_cast<int>(threadIdx.x), nth);
  }

  Run runs_[kRuns];
};

// Adds one step to those of a warp's sums that are refused.
template <Blocking kBlocking>
__device__ void addStep(const float* rows, const float* columns,
                        const typename Warp<kBlocking>::Masks& refused,
                        typename Warp<kBlocking>::Sums& sums) {
  constexpr int kStrips = Warp<kBlocking>::kStrips;
  constexpr int kCount = Warp<kBlocking>::kSumsPerStrip;
  constexpr int kWide = 4;
  const Warp<kBlocking> warp;
  rows += ptrdiff_t{warp.rowOf(0, 0)} * kFloatsPerLine;
  columns += ptrdiff_t{warp.columnOf(0)} * kFloatsPerLine;
  typename Warp<kBlocking>::Sums ofStep = {};
#pragma unroll 1
  for (int k = 0; k < kStepDepth; k += kWide) {
#pragma unroll
    for (int nth = 0; nth < kCount * kStrips; ++nth) {
      const int strip = nth % kStrips;
      const int i = nth / kStrips;
      const int row = strip * mma::kFragmentSide + AccumulatorLayout::rowOffset(i);
      const int column = AccumulatorLayout::columnOffset(i);
      ofStep[strip][i] =
          plusProducts(ofStep[strip][i], loadPack<kWide>(rows + (row * kFloatsPerLine + k)),
                       loadPack<kWide>(columns + (column * kFloatsPerLine + k)));
    }
  }
#pragma unroll
  for (int nth = 0; nth < kCount * kStrips; ++nth) {
    const int strip = nth / kCount;
    const int i = nth % kCount;
    if (refused[strip].has(i)) sums[strip][i] += ofStep[strip][i];
  }
}

// For a whole block. No warp may still use `memory` before, and none does afterwards.
template <Blocking kBlocking>
__device__ void redoAsTile(const GemmArgs& args, const Work& work, float* memory,
                           bool warpHasRefusals, typename Warp<kBlocking>::Masks& refused,
                           typename Warp<kBlocking>::Sums& sums) {
  constexpr Tile kTile = kBlocking.tile;
  constexpr int kCount = Warp<kBlocking>::kSumsPerStrip;
  static_assert(sizeof(float) * (kTile.m + kTile.n) * kFloatsPerLine <= ringBytes(kBlocking));
  float* const stepOfB = memory + ptrdiff_t{kTile.m} * kFloatsPerLine;
  const Lines rows(args, false, work.batch);
  const Lines columns(args, true, work.batch);
  const Depths depths(work, kStepDepth, args.problem);
  StepInFlight<kTile.m, kBlocking.threads()> nextA;
  StepInFlight<kTile.n, kBlocking.threads()> nextB;
  const auto fetch = [&](int k) {
    // Otherwise each line's address is kept through the loop.
    int firstLines[] = {work.row, work.column};
    ptx::pinRegisters(firstLines);
    nextA.fetch(rows, firstLines[0], k, depths.end);
    nextB.fetch(columns, firstLines[1], k, depths.end);
  };

  fetch(depths.first);
#pragma unroll
  for (int nth = 0; nth < Warp<kBlocking>::kStrips * kCount; ++nth) {
    if (refused[nth / kCount].has(nth % kCount)) sums[nth / kCount][nth % kCount] = 0;
  }
#pragma unroll 1
  for (int k = depths.first; k < depths.end; k += kStepDepth) {
    nextA.store(memory);
    nextB.store(stepOfB);
    // Every thread's runs are there.
    ptx::syncBlock();
    fetch(k + kStepDepth);
#pragma unroll
    for (auto& mask : refused) mask.pin();
    if (warpHasRefusals) addStep<kBlocking>(memory, stepOfB, refused, sums);
    // No warp still reads this step.
    ptx::syncBlock();
  }
}

}  // namespace switchblas::mma_pair
