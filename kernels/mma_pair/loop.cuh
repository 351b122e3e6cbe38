// The main loop: the arithmetic of f16_pair/loop_pair.cuh, by mma.sync.
#pragma once

#include "kernels/mma_pair/feeder.cuh"
#include "kernels/mma_pair/warp.cuh"
#include "kernels/ptx/mma.cuh"

namespace switchblas::mma_pair {

// One step of 16 rows of A or of 8 columns of B. A lane has a word of each unit, for each 8 lines.
template <bool kIsA>
struct Parts {
  static constexpr int kWordsPerUnit = kIsA ? 2 : 1;
  using Operand = uint32_t[2 * kWordsPerUnit];  // of one instruction

  uint32_t hi[kUnits * kWordsPerUnit];
  uint32_t lo[kUnits * kWordsPerUnit];

  // `first` is the address of offsetOfLane() in the warp's first lines.
  __device__ void load(uint32_t first, int line) {
#pragma unroll
    for (int unit = 0; unit < kUnits; unit += 4 / kWordsPerUnit) {
      loadFour(hi + unit * kWordsPerUnit, first + offsetOfUnit(kIsA, Half::hi, line, unit));
      loadFour(lo + unit * kWordsPerUnit, first + offsetOfUnit(kIsA, Half::lo, line, unit));
    }
  }

  // The hi of this unit and the next.
  __device__ void getHi(Operand& operand, int unit) const {
#pragma unroll
    for (int i = 0; i < 2 * kWordsPerUnit; ++i) operand[i] = hi[unit * kWordsPerUnit + i];
  }

  // Both parts of one unit, so that A's hi meets B's lo, and A's lo B's hi. Before Hopper an
  // instruction adds its two halves of k one after the other, so a value's parts share a word.
  __device__ void getCrossed(Operand& operand, int unit) const {
#pragma unroll
    for (int i = 0; i < kWordsPerUnit; ++i) {
      const uint32_t first = (kIsA ? hi : lo)[unit * kWordsPerUnit + i];
      const uint32_t second = (kIsA ? lo : hi)[unit * kWordsPerUnit + i];
      operand[i] = __byte_perm(first, second, kFirstOfBoth);
      operand[kWordsPerUnit + i] = __byte_perm(first, second, kSecondOfBoth);
    }
  }

 private:
  __device__ static void loadFour(uint32_t* words, uint32_t address) {
    const uint4 loaded = ptx::loadMatrices<false>(address);
    words[0] = loaded.x;
    words[1] = loaded.y;
    words[2] = loaded.z;
    words[3] = loaded.w;
  }
};

// One step of a block of 16 x 8. Tensor cores truncate as they add, so hi x hi starts from zero,
// and joins `sums` by a rounded add. hi x lo and lo x hi of one k share an instruction, which keeps
// X times its own transpose symmetric.
__device__ inline void multiplyBlock(float* sums, float* crossSums, const Parts<true>& a,
                                     const Parts<false>& b) {
  float ofStep[4] = {};
  float crossed[4] = {crossSums[0], crossSums[1], crossSums[2], crossSums[3]};
  Parts<true>::Operand ofA;
  Parts<false>::Operand ofB;
#pragma unroll
  for (int unit = 0; unit < kUnits; unit += 2) {
    a.getHi(ofA, unit);
    b.getHi(ofB, unit);
    ptx::mma<DataType::f16>(ofStep, ofA, ofB);
  }
#pragma unroll
  for (int unit = 0; unit < kUnits; ++unit) {
    a.getCrossed(ofA, unit);
    b.getCrossed(ofB, unit);
    ptx::mma<DataType::f16>(crossed, ofA, ofB);
  }
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    sums[i] += ofStep[i];
    crossSums[i] = crossed[i];
  }
}

// For a whole block. Afterwards every copy has landed, but other warps may still read the ring.
template <Blocking kBlocking>
__device__ void multiplySteps(const GemmArgs& args, const Work& work, uint32_t ring,
                              typename Warp<kBlocking>::Sums& sums,
                              typename Warp<kBlocking>::Sums& crossSums) {
  constexpr int kStages = kBlocking.stages;
  constexpr int kStageBytes = stageBytes(kBlocking.tile);
  constexpr int kStrips = Warp<kBlocking>::kStrips;
  constexpr int kColumns = kBlocking.warpTile().n;
  constexpr int kColumnsAtOnce = 2 * kUnitSide;
  static_assert(kColumnsAtOnce > kUnitSide, "the refill must come before the first branch");
  static_assert(kStages >= 2 && kBlocking.tile.k == kStepDepth && kBlocking.warps.k == 1);
  __builtin_assume(work.steps > 0);
  Feeder<kBlocking> feeder(args, work);
#pragma unroll
  for (int step = 0; step < kStages - 1; ++step)
    feeder.fill(ring + step * kStageBytes, step < work.steps);

  const Warp<kBlocking> warp;
  const auto lane = static_cast<int>(warp.layout.lane());
  const uint32_t firstA = ptx::pinned(warp.corner.m * kPackedStepBytes + offsetOfLane(true, lane));
  const uint32_t firstB = ptx::pinned((kBlocking.tile.m + warp.corner.n) * kPackedStepBytes +
                                      offsetOfLane(false, lane));
  const int columnsOfTile = static_cast<int>(args.problem.n) - work.column;
  const uint32_t lastStage = ring + (kStages - 1) * kStageBytes;
  uint32_t stage = ring;
  uint32_t drained = lastStage;
#pragma unroll 1
  for (int left = work.steps; left > 0; --left) {
    // This stage has landed, and no warp still reads the one before, so that can be refilled.
    ptx::awaitCopies<kStages - 2>();
    ptx::syncBlock();
    Parts<true> a[kStrips];
#pragma unroll
    for (int strip = 0; strip < kStrips; ++strip)
      a[strip].load(stage + firstA, strip * mma::kFragmentSide);
    Parts<false> next;
    next.load(stage + firstB, 0);
#pragma unroll
    for (int column = 0; column < kColumns; column += kUnitSide) {
      // These branches also keep ptxas from starting all columns at once, which spills.
      if (column > 0 && column % kColumnsAtOnce == 0 && column >= columnsOfTile) break;
      const Parts<false> b = next;
      if (column + kUnitSide < kColumns) next.load(stage + firstB, column + kUnitSide);
      // Not sooner, or the tensor cores would wait for these too.
      if (column == kUnitSide) feeder.fill(drained, left >= kStages);
#pragma unroll
      for (int strip = 0; strip < kStrips; ++strip)
        multiplyBlock(sums[strip] + column / 2, crossSums[strip] + column / 2, a[strip], b);
    }
    drained = stage;
    stage = stage == lastStage ? ring : stage + kStageBytes;
  }
}

}  // namespace switchblas::mma_pair
