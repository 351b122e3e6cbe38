// Start here for the dmma family. A producer (tma/producer.cuh) fills the ring, and each of the
// other warps multiplies and stores its part of every tile by itself (warp.cuh).
#pragma once

#include "kernels/dmma/warp.cuh"
#include "kernels/ptx/registers.cuh"
#include "kernels/tma/producer.cuh"

namespace switchblas::dmma {

template <Config kConfig>
struct Shared {
  char stages[kConfig.stages()][kConfig.stage().bytes()];
  tma::Ring<kConfig.stages(), kConfig.cluster.size()> loads;
  tma::Deck deck;
};

template <Config kConfig>
__device__ __forceinline__ void consume(const GemmArgs& args, tma::WorkSource items,
                                        Shared<kConfig>& shared, int warpIndex) {
  ptx::awaitPriorKernels<false>();
  tma::Cursor<kConfig.stages()> place;
  for (tma::WorkWalk<kConfig.stage()> walk{items}; walk.more(); walk.next()) {
    const Work work = walk.work();
    Warp<kConfig> warp(warpIndex);
    const Region region = warp.regionIn(args.problem, work.row + walk.rowInCluster(),
                                        work.column + walk.columnInCluster());
    if (work.slot < 0) {
      prefetchC<kConfig.warpRows()>(outputOfBatch<double>(args, work.batch), region,
                                    {static_cast<int>(threadIdx.x % kWarpSize), kWarpSize});
    }
    // A warp that lies outside D leaves the tensor cores to the others.
    if (region.rows <= 0 || region.columns <= 0) {
#pragma unroll 1
      for (int step = 0; step < work.steps; ++step, place.next()) {
        shared.loads.awaitFull(place);
        // No lane is left waiting for a stage that has been filled again.
        __syncwarp();
        shared.loads.release(place);
      }
      continue;
    }
    shared.loads.awaitFull(place);
    warp.fetchFirst(shared.stages[place.stage]);
#pragma unroll 1
    for (int left = work.steps; left > 0; --left) {
      const auto own = place;
      place.next();
      warp.multiplyStep(shared.stages[own.stage], [&] {
        // After the last step nothing uses what is fetched.
        if (left > 1) shared.loads.awaitFull(place);
        return shared.stages[left > 1 ? place.stage : own.stage];
      });
      // The warp's instructions have taken in all that they need of it.
      shared.loads.release(own);
    }
    withOutput<DataType::f64>(args, work, [&](const auto& output) { warp.store(output, region); });
  }
}

template <Config kConfig>
__device__ __forceinline__ void gemm(const GemmArgs& args, const tma::MapsWithEdges& maps) {
  static_assert(!kConfig.movesRegisters() || (kConfig.warps() == 8 && kConfig.blocksPerSm == 1));
  constexpr int kProducerRegisters = 40;
  constexpr int kConsumerRegisters = 232;
  auto& shared = ptx::dynamicShared<Shared<kConfig>>();
  // The shuffle tells the compiler that a warp's threads agree on it.
  const int warp = __shfl_sync(kFullWarp, static_cast<int>(threadIdx.x / kWarpSize), 0);
  const tma::WorkSource items{args.schedule, shared.deck, kConfig.dealsTiles() && maps.isDealt()};

  if (warp < kConfig.warps()) {
    shared.loads.init(1, kConfig.warps());
    tma::awaitBarriers<kConfig.cluster.size()>();
    if constexpr (kConfig.movesRegisters()) ptx::growRegisters<kConsumerRegisters>();
    consume(args, items, shared, warp);
  } else {
    tma::prepareRoles(warp - kConfig.warps(), maps, items, kConfig.warps() * kWarpSize);
    if constexpr (kConfig.movesRegisters()) ptx::shrinkRegisters<kProducerRegisters>();
    const tma::MapLoader<kConfig.stage(), 0> loader{args, maps};
    tma::runRoles<kConfig.stage()>(warp - kConfig.warps(), loader, maps, items, shared.loads,
                                   shared.stages[0]);
  }
}

}  // namespace switchblas::dmma
