// Start here for the f16_pair family. pack.cu has written both operands as scaled f16 parts.
//
//   producer    loader.cuh      packed tiles, then the notes on their lines -> the ring
//   consumers   loop_pair.cuh   stages -> scaled sums
//               unscale.cuh     -> sums, and those that guard.hpp refuses
//               fallback.cuh    takes those again, from the operands themselves
//               wgmma/epilogue.cuh
#pragma once

#include "kernels/f16_pair/fallback.cuh"
#include "kernels/f16_pair/loader.cuh"
#include "kernels/f16_pair/unscale.cuh"
#include "kernels/wgmma/kernel.cuh"

namespace switchblas::f16_pair {

template <Config kConfig>
__device__ __forceinline__ void consumePacked(const GemmArgs& args, const tma::TensorMaps& maps,
                                              tma::WorkSource items, wgmma::Shared<kConfig>& shared,
                                              int consumer) {
  constexpr bool kIsPair = kHasTwoParts<kConfig>;
  ptx::awaitPriorKernels<false>();
  wgmma::StageReader<kConfig> reader(shared, consumer);
  wgmma::Epilogue<kConfig> epilogue(args, maps, shared, consumer, reader.firstRow());
  const wgmma::Turns turns{consumer};
  // Gives consumer 0 the first turn.
  if (kConfig.stepsInTurns() && consumer == 1) turns.pass();

  for (wgmma::WorkWalk<kConfig> walk{items}; walk.more(); walk.next()) {
    const int steps = walk.work().steps;
    __builtin_assume(steps > 0);
    epilogue.prepare(walk.work());
    wgmma::Accumulators<kConfig> acc;
    [[maybe_unused]] Sums<kConfig> crossSums;
    reader.markUniform();
    if constexpr (kIsPair) {
      pairLoop(reader, acc[0], crossSums, steps);
    } else {
      scaledLoop(reader, acc[0], steps);
    }

    // Otherwise all that follows from these is worked out before the main loop, and crowds it.
    ptx::pinRegisters(walk.index);
    epilogue.chunks().pinThread();
    const Work work = walk.work();
    const Share share{args,
                      work.row + walk.rowInCluster() + reader.firstRow(),
                      work.column + walk.columnInCluster(),
                      work.batch,
                      {work, kConfig.k(), args.problem},
                      epilogue.chunks().layout()};
    const auto notes = reader.take();
    const auto* const lines = reinterpret_cast<const LineNote*>(shared.a(notes.loaded.stage));
    const Unscaler<kConfig> unscaler(share, lines + reader.firstRow(), lines + kConfig.m);
    if constexpr (kIsPair) unscaler.addCrossSums(acc[0], crossSums);
    const Refusals<kConfig> refusals = unscaler.unscale(acc[0]);
    shared.loads.releaseByLane(notes.loaded);
    // Judging a group lets the lanes part.
    __syncwarp();
    ptx::pinRegisters(walk.index);
    redoRefused(share, refusals, acc[0], epilogue, walk.work());
    ptx::pinRegisters(walk.index);
    epilogue.store(acc, walk.work());
  }

  // Takes consumer 1's last pass, so that no barrier is left half full.
  if (kConfig.stepsInTurns() && consumer == 0) turns.await();
  epilogue.finish();
}

template <Config kConfig>
__device__ __forceinline__ void gemm(const GemmArgs& args, const tma::MapsWithEdges& maps) {
  static_assert(kConfig.movesRegisters() && kConfig.blocksPerConsumer() == 1 && !kConfig.pingPong);
  constexpr wgmma::Registers kRegisters = kConfig.registers();
  auto& shared = ptx::dynamicShared<wgmma::Shared<kConfig>>();
  // The shuffle tells the compiler that a warp's threads agree on it.
  const int warp = __shfl_sync(kFullWarp, static_cast<int>(threadIdx.x / kWarpSize), 0);
  const int role = warp - kConfig.consumers * wgmma::kGroupWarps;
  const tma::WorkSource items{args.schedule, shared.deck, maps.isDealt()};

  if (role < 0) {
    wgmma::initRings(shared);
    ptx::growRegisters<kRegisters.consumer>();
    // Not from `warp`, which would then take a register of its own to the end.
    const int consumer =
        __shfl_sync(kFullWarp, static_cast<int>(threadIdx.x / wgmma::kGroupThreads), 0);
    consumePacked(args, maps, items, shared, consumer);
  } else {
    tma::prepareRoles<false>(role, maps, items, kConfig.consumers * wgmma::kGroupThreads);
    ptx::shrinkRegisters<kRegisters.producer>();
    tma::runRoles<kConfig.stage()>(role, PackedLoader<kConfig.stage()>{args}, maps, items,
                                   shared.loads, shared.tiles);
  }
}

}  // namespace switchblas::f16_pair
