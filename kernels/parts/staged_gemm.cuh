// The kernel of the cp.async families, simt and mma. One block takes one item of the schedule,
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

  // Of the blocks that share a tile of A or B, one asks for it.
  __device__ void prefetch(const Work& work) const {
#pragma unroll 1
    for (int step = 0; step < min(work.steps, Warp::kBlocking.stages); ++step) {
      if (work.column == 0) a_.prefetch(step);
      if (work.row == 0) b_.prefetch(step);
    }
  }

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

template <class Warp>
__global__ void __launch_bounds__(Warp::kBlocking.threads(), Warp::kBlocking.blocksPerSm)
    stagedGemm(const __grid_constant__ GemmArgs args) {
  constexpr Blocking kBlocking = Warp::kBlocking;
  extern __shared__ __align__(kBankRowBytes) char stagedMemory[];
  const Work work = args.schedule.at(static_cast<int>(blockIdx.x));
  if (args.problem.pointerArrays) ptx::awaitPriorKernels<false>();
  Feeder<Warp> feeder(args, work);
  Warp warp;
  const uint32_t ring = ptx::pinned(ptx::sharedAddress(stagedMemory));
#if __CUDA_ARCH__ >= 900
  // Only the first wave can start while the kernel before it is still running.
  if (blockIdx.x < ptx::smIdCount() * kBlocking.blocksPerSm) {
    feeder.prefetch(work);
  }
#endif
  ptx::awaitPriorKernels<false>();
  // Blocks that come while long ones still run pile up on whichever SMs are free first.
  const bool isLong =
      kBlocking.tile.m * kBlocking.tile.n >= 64 * 64 && work.steps > kBlocking.stages;
  if (!isLong || gridDim.x <= ptx::smIdCount()) ptx::admitNextKernel();

  multiplySteps(warp, feeder, ring, work.steps);
  ptx::admitNextKernel();

  // Every copy has landed. Once no warp still reads the ring, the accumulators can take its place.
  ptx::syncBlock();
  auto* layers = reinterpret_cast<AccumulatorTileOf<Warp>*>(stagedMemory);
  const int layer = cornerOfWarp(kBlocking, threadIdx.x / kWarpSize).k / kBlocking.warpTile().k;
  warp.store(layers[layer]);
  // A thread drains what other warps have written.
  ptx::syncBlock();
  finishTile<Warp::kInput, kBlocking.warps.k>(args, work, layers,
                                              {static_cast<int>(threadIdx.x), kBlocking.threads()});
}

// Enters stagedGemm<Warp> into the catalogue. Its name ends in the warps along m, n and k.
template <class Warp>
void addStagedGemm(Catalogue& catalogue, std::string_view family, Arithmetic arithmetic,
                   SumOrder orderOfOneWarp) {
  constexpr Blocking kBlocking = Warp::kBlocking;
  constexpr Tile kWarps = kBlocking.warps;
  constexpr int kAccumulatorBytes = sizeof(AccumulatorTileOf<Warp>) * kWarps.k;
  const bool roundsSums = arithmetic == Arithmetic::cudaCore || arithmetic == Arithmetic::splitBf16;
  KernelSpec spec{.family = family,
                  .input = Warp::kInput,
                  .arithmetic = arithmetic,
                  .layout = layoutOf(Warp::kTileA.kMajor, !Warp::kTileB.kMajor),
                  .tile = kBlocking.tile,
                  .stages = kBlocking.stages,
                  .threads = kBlocking.threads(),
                  .sharedBytes = std::max(Feeder<Warp>::kRingBytes, kAccumulatorBytes),
                  .blocksPerSm = kBlocking.blocksPerSm,
                  .addsPerStep = roundsSums ? Warp::kSlices : 0,
                  .sumOrder = kWarps.k == 1 ? orderOfOneWarp : SumOrder::ofItsOwn,
                  .splitsK = true,
                  .reducesInCluster = true};
  const std::string warps = "w" + std::to_string(kWarps.m) + "x" + std::to_string(kWarps.n) + "x" +
                            std::to_string(kWarps.k);
  catalogue.add(named(spec, warps), reinterpret_cast<const void*>(stagedGemm<Warp>),
                launchSchedule);
}

}  // namespace switchblas
