// The FP64 kernel for what the guard refuses: a whole call, or the tiles that have a marked
// element. A complex line counts as two real ones, its parts. One warpgroup copies single doubles
// into the ring, so one kernel serves every layout and alignment without scratch memory.
#pragma once

#include "kernels/ptx/async_copy.cuh"
#include "kernels/residues/fallback_warp.cuh"
#include "kernels/tma/ring.cuh"

namespace switchblas::residues {

// Leaves room in L1, which copies of 8 bytes pass through.
constexpr int kFallbackStages = 5;
constexpr int kCopyingThreads = 128;

struct FallbackShared {
  char stages[kFallbackStages][kFallback.stage().bytes()];
  tma::Ring<kFallbackStages> loads;
};

// One thread's copies of one operand's tile: the same k of every eighth real line or, where pairs
// along k are aligned, the same pair of every sixteenth.
template <int kParts>
class LineCopier {
 public:
  static constexpr int kDepth = kFallback.stage().k();

  __device__ LineCopier(const ResidueStep& step, const Lines& lines, int batch, int firstLine)
      : lines_(lines) {
    const auto thread = static_cast<int>(threadIdx.x % kCopyingThreads);
    const bool isKMajor = lines.depthStride == 1;
    copiesPairs_ = kParts == 1 && isKMajor && step.whole.problem.k % 2 == 0 &&
                   isAligned(step.startOf(lines, batch, 0), lines.lineStride, 16);
    const int along = copiesPairs_ ? 2 * thread : thread;
    const int inTile = isKMajor ? along / kDepth : thread % 8;
    const int line = firstLine + inTile;
    k_ = isKMajor ? along % kDepth : thread / 8;
    offset_ = tma::swizzled(inTile, k_ * sizeof(double));
    linesLeft_ = lines.count * kParts - line;
    source_ =
        step.startOf(lines, batch, line / kParts) + line % kParts + lines.depthStride * kParts * k_;
  }

  // Zeros stand for what lies outside the operand.
  __device__ void copyStep(uint32_t tile, int depthLeft) {
    const int linesLeft = k_ < depthLeft ? linesLeft_ : 0;
    copiesPairs_ ? copyLines<2>(tile, linesLeft) : copyLines<1>(tile, linesLeft);
    source_ += lines_.depthStride * kParts * kDepth;
  }

 private:
  template <int kCount>
  __device__ void copyLines(uint32_t tile, int linesLeft) const {
    const double* source = source_;
#pragma unroll
    for (int line = 0; line < kFallbackSide; line += 8 * kCount) {
      ptx::copyAsync<kCount * sizeof(double), false>(tile + offset_ + line * tma::kLineBytes,
                                                     source, line < linesLeft);
      source = ptx::opaque(source + lines_.lineStride * 8 * kCount);
    }
  }

  const Lines& lines_;
  bool copiesPairs_;
  const double* source_;
  unsigned offset_;
  int k_;
  int linesLeft_;
};

// For whole warps, which all come to the same answer.
template <int kParts>
__device__ bool hasRefusals(const ResidueStep& step, const Work& work) {
  constexpr int kDown = kFallbackSide / kParts / kPatchRows;
  constexpr int kAcross = kFallbackSide / kParts / kPatchColumns;
  uint32_t bits = 0;
#pragma unroll
  for (int first = 0; first < kDown * kAcross; first += kWarpSize) {
    const int patch = first + static_cast<int>(threadIdx.x % kWarpSize);
    const int row = work.row / kParts + patch % kDown * kPatchRows;
    const int column = work.column / kParts + patch / kDown * kPatchColumns;
    if (row < step.lines[0].count && column < step.lines[1].count) {
      const PatchMask mask = step.maskAt(work.batch, row, column);
      bits |= mask.lanes[0] | mask.lanes[1] | mask.lanes[2] | mask.lanes[3];
    }
  }
  return __any_sync(kFullWarp, bits != 0);
}

template <int kParts, class Visit>
__device__ void forEachRefusedTile(const ResidueStep& step, const Schedule& schedule,
                                   bool refusesAll, Visit visit) {
#pragma unroll 1
  for (unsigned index = blockIdx.x; index < schedule.workCount; index += gridDim.x) {
    const Work work = schedule.fold(schedule.tileAt(static_cast<int>(index)));
    if (refusesAll || hasRefusals<kParts>(step, work)) visit(work);
  }
}

template <int kParts>
__global__ void __launch_bounds__(kFallback.threads(), 1)
    multiplyRefused(const __grid_constant__ ResidueStep step,
                    const __grid_constant__ Schedule schedule) {
  constexpr int kCopierRegisters = 40;
  constexpr int kConsumerRegisters = 232;
  auto& shared = ptx::dynamicShared<FallbackShared>();
  // The shuffles tell the compiler that a warp's threads agree.
  const int warp = __shfl_sync(kFullWarp, static_cast<int>(threadIdx.x / kWarpSize), 0);
  shared.loads.init(kCopyingThreads, kFallback.warps());
  tma::awaitBarriers<1>();
  ptx::awaitPriorKernels<false>();
  const Verdict verdict = step.verdict();
  const bool refusesAll = __shfl_sync(kFullWarp, verdict.moduli, 0) == 0;
  if (!refusesAll && __shfl_sync(kFullWarp, verdict.refusesSome, 0) == 0) return;
  tma::Cursor<kFallbackStages> place;

  if (warp >= kFallback.warps()) {
    ptx::shrinkRegisters<kCopierRegisters>();
    forEachRefusedTile<kParts>(step, schedule, refusesAll, [&](const Work& work) {
      LineCopier<kParts> a(step, step.lines[0], work.batch, work.row);
      LineCopier<kParts> b(step, step.lines[1], work.batch, work.column);
#pragma unroll 1
      for (auto left = static_cast<int>(step.whole.problem.k); left > 0; left -= a.kDepth) {
        const uint32_t stage = ptx::sharedAddress(shared.stages[place.stage]);
        shared.loads.awaitEmpty(place);
        a.copyStep(stage, left);
        b.copyStep(stage + kFallback.stage().a().bytes(), left);
        shared.loads.full[place.stage].arriveAfterCopies();
        place.next();
      }
    });
    ptx::commitCopies();
    ptx::awaitCopies<0>();
  } else {
    ptx::growRegisters<kConsumerRegisters>();
    forEachRefusedTile<kParts>(step, schedule, refusesAll, [&](const Work& work) {
      FallbackWarp tile(warp);
      shared.loads.awaitFull(place);
      tile.fetchFirst(shared.stages[place.stage]);
#pragma unroll 1
      for (int left = schedule.steps; left > 0; --left) {
        const auto own = place;
        place.next();
        tile.multiplyStep(shared.stages[own.stage], [&] {
          // After the last step nothing uses what is fetched.
          if (left > 1) shared.loads.awaitFull(place);
          return shared.stages[left > 1 ? place.stage : own.stage];
        });
        shared.loads.release(own);
      }
      tile.storeRefused<kParts>(step, work, refusesAll);
    });
  }
}

}  // namespace switchblas::residues
