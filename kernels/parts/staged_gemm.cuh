// The pipeline of the cp.async families, simt and mma; staged_entry.cuh is the kernel around it.
// One block takes one item of the schedule,
// streams A and B through a ring of stages (tile_loader.cuh), and ends in finishTile(). It leaves
// the arithmetic to the family's Warp class, which has:
//   kInput, kBlocking, kTileA, kTileB   what it multiplies, and how it wants the tiles laid out
//   kSlices                             how many slices of k a warp takes from each stage
//   kHoldsTwoSlices                     whether it has the registers to fetch a step ahead
//   fetch(a, b, slice)                  reads a slice from the tiles at those addresses
//   multiply(fragments)                 adds what fetch() returned to its accumulators
//   store(tile)                         writes the accumulators out
#pragma once

#include "kernels/parts/tile_epilogue.cuh"
#include "kernels/parts/tile_loader.cuh"

namespace switchblas {

template <class Warp>
using AccumulatorTileOf =
    AccumulatorTile<Accumulator<Warp::kInput>, Warp::kBlocking.tile.m, Warp::kBlocking.tile.n>;

// Fills the ring. Every step is one group of copies, which is empty once k has run out.
template <class Warp>
class Feeder {
 public:
  static constexpr int kBytesA = bytesOf(Warp::kTileA);
  static constexpr int kStageBytes = kBytesA + bytesOf(Warp::kTileB);
  static constexpr int kRingBytes = kStageBytes * Warp::kBlocking.stages;

  __device__ Feeder(const GemmArgs& args, const Work& work)
      : a_(loaderOf<LoaderA>(args, work, args.operands.a, work.row, args.problem.m)),
        b_(loaderOf<LoaderB>(args, work, args.operands.b, work.column, args.problem.n)) {}

  __device__ void startStep(uint32_t stage, bool wanted) const {
    a_.issuePieces(stage, wanted);
    b_.issuePieces(stage + kBytesA, wanted);
  }

  __device__ void issuePart(uint32_t stage, bool wanted, int part, int parts) const {
    a_.issueWhole(stage, wanted, part, parts);
    b_.issueWhole(stage + kBytesA, wanted, parts - 1 - part, parts);
  }

  __device__ void finishStep() {
    a_.advance();
    b_.advance();
    ptx::commitCopies();
  }

  __device__ void fill(uint32_t stage, bool wanted) {
    if (wanted) {
      startStep(stage, true);
      issuePart(stage, true, 0, 1);
      finishStep();
    } else {
      ptx::commitCopies();
    }
  }

 private:
  using In = Element<Warp::kInput>;
  static constexpr int kThreads = Warp::kBlocking.threads();
  // Many small blocks may all read one small operand, and would queue at the few lines of L2 that
  // hold it.
  static constexpr bool kKeepInL1 = Warp::kBlocking.blocksPerSm >= 4 || Warp::kBlocking.stages == 2;
  static constexpr int kShiftsInFlight = Warp::kBlocking.shiftsInFlight();
  using LoaderA = TileLoader<In, Warp::kTileA, kThreads, kKeepInL1, kShiftsInFlight>;
  using LoaderB = TileLoader<In, Warp::kTileB, kThreads, kKeepInL1, kShiftsInFlight>;

  template <class Loader>
  __device__ static Loader loaderOf(const GemmArgs& args, const Work& work, const Matrix& matrix,
                                    int first, int64_t side) {
    return {batchOf<In>(matrix, work.batch, args.problem), matrix.ld,
            spotOf(Loader::kMajor, first, work.firstStep * Warp::kBlocking.tile.k),
            spotOf(Loader::kMajor, static_cast<int>(side), static_cast<int>(args.problem.k))};
  }

  LoaderA a_;
  LoaderB b_;
};

// Fragments are fetched one slice ahead, so a step's barrier stands before its last slice.
template <class Warp>
__device__ void multiplySteps(Warp& warp, Feeder<Warp>& feeder, uint32_t ring, int steps) {
  constexpr int kStages = Warp::kBlocking.stages;
  constexpr bool kInterleaved = Warp::kBlocking.interleaved;
  constexpr int kAhead = kInterleaved ? kStages - 1 : kStages;
  constexpr int kLastSlice = Warp::kSlices - 1;
  constexpr int kStageBytes = Feeder<Warp>::kStageBytes;
  constexpr int kBytesA = Feeder<Warp>::kBytesA;
  // Each run of copies that follows a fetch costs three idle instructions, so there are few runs.
  constexpr int kSpacing = ceilDiv(Warp::kSlices, 4);
  static_assert(kStages >= 2 && kLastSlice >= (kInterleaved ? 1 : 0));

#pragma unroll 1
  for (int step = 0; step < kAhead; ++step) feeder.fill(ring + step * kStageBytes, step < steps);
  // Every thread's part of the first stage has landed.
  ptx::awaitCopies<kAhead - 1>();
  ptx::syncBlock();

  const uint32_t lastStage = ring + (kStages - 1) * kStageBytes;
  uint32_t stage = ring;
  uint32_t drained = lastStage;
  auto fragments = warp.fetch(stage, stage + kBytesA, 0);
#pragma unroll 1
  for (int left = steps; left > 0; --left) {
    const bool refills = left > kAhead;
    if constexpr (kInterleaved) feeder.startStep(drained, refills);
#pragma unroll
    for (int slice = 0; slice < kLastSlice; ++slice) {
      const auto next = warp.fetch(stage, stage + kBytesA, slice + 1);
      if (kInterleaved && slice % kSpacing == 0) {
        feeder.issuePart(drained, refills, slice / kSpacing, ceilDiv(kLastSlice, kSpacing));
      }
      warp.multiply(fragments);
      fragments = next;
    }
    if constexpr (kInterleaved) feeder.finishStep();
    // The next stage has landed, and no warp still reads this one, so it can be refilled.
    ptx::awaitCopies<kStages - 2>();
    ptx::syncBlock();
    drained = stage;
    stage = stage == lastStage ? ring : stage + kStageBytes;
    if constexpr (!kInterleaved) feeder.fill(drained, refills);
    // After the last step this reads a stale stage, and nothing uses it.
    if constexpr (!Warp::kHoldsTwoSlices) warp.multiply(fragments);
    const auto next = warp.fetch(stage, stage + kBytesA, 0);
    if constexpr (Warp::kHoldsTwoSlices) warp.multiply(fragments);
    fragments = next;
  }
}

// Enters a kernel into the catalogue. `spec` is from describeStaged().
template <class Warp>
void addStagedGemm(Catalogue& catalogue, KernelSpec spec, void (*function)(GemmArgs)) {
  constexpr int kAccumulatorBytes = sizeof(AccumulatorTileOf<Warp>) * Warp::kBlocking.warps.k;
  const bool roundsSums =
      spec.arithmetic == Arithmetic::cudaCore || spec.arithmetic == Arithmetic::splitBf16;
  spec.sharedBytes = std::max(Feeder<Warp>::kRingBytes, kAccumulatorBytes);
  spec.addsPerStep = roundsSums ? Warp::kSlices : 0;
  catalogue.add(std::move(spec), reinterpret_cast<const void*>(function), launchSchedule);
}

}  // namespace switchblas
