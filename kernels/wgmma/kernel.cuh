// Start here for the wgmma family. The host has picked a Config and launched one wave of persistent
// blocks. This sets up the rings, then gives each warpgroup its role:
//
//   producer    tma/producer.cuh   A and B, by TMA -> the ring of loaded stages
//   converter   converter.cuh      B -> a second ring, if wgmma cannot read it as it was loaded
//   consumers   consumer.cuh       stages -> accumulators (loop_*.cuh) -> D (epilogue.cuh)
//
// A bf16 kernel has no converter, and runs loop_plain.cuh and prepared_store.cuh.
#pragma once

#include "kernels/tma/producer.cuh"
#include "kernels/wgmma/block_scales.cuh"
#include "kernels/wgmma/consumer.cuh"
#include "kernels/wgmma/converter.cuh"

namespace switchblas::wgmma {

template <Config kConfig>
__device__ void initRings(Shared<kConfig>& shared) {
  constexpr int kReadingWarps = kConfig.consumersPerTile() * kGroupWarps;
  // A loaded stage's writers are the producer, and each thread that copies block scales.
  shared.loads.init(1 + scaleRunsOf(kConfig), kReadingWarps);
  if constexpr (kConfig.convertsB()) shared.conversions.init(kGroupWarps, kReadingWarps);
  tma::awaitBarriers<kConfig.cluster.size()>();
}

template <Config kConfig>
__device__ __forceinline__ void gemm(const GemmArgs& args, const tma::MapsWithEdges& maps) {
  static_assert(kConfig.stages() >= 2);
  // StageReader::skip() passes over loaded stages only.
  static_assert(!kConfig.pingPong || !kConfig.convertsB());
  static_assert(!kConfig.swapped || kConfig.layout == Layout::tn);
  static_assert(kConfig.a().boxLines() % 8 == 0 && kConfig.b().boxLines() % 8 == 0);
  constexpr Registers kRegisters = kConfig.registers();
  auto& shared = ptx::dynamicShared<Shared<kConfig>>();
  // The shuffle tells the compiler that a warp's threads agree on it.
  const int warp = __shfl_sync(kFullWarp, static_cast<int>(threadIdx.x / kWarpSize), 0);
  const int group = warp / kGroupWarps;
  const int role = warp - kConfig.producerGroup() * kGroupWarps;
  const tma::WorkSource items{args.schedule, shared.deck, kConfig.dealsTiles() && maps.isDealt()};

  // In this order ptxas puts the producer right behind the entry, and not 100 KB further on, where
  // the first loads would wait for the instruction cache.
  if (role < 0) {
    initRings(shared);
    if (kConfig.convertsB() && group == kConfig.consumers) {
      if constexpr (kConfig.movesRegisters()) ptx::shrinkRegisters<kRegisters.converter>();
      if constexpr (kConfig.convertsB()) convert(items, shared);
    } else {
      if constexpr (kConfig.movesRegisters()) ptx::growRegisters<kRegisters.consumer>();
      consume(args, maps, items, shared, group);
    }
  } else {
    // Every group before the producer's is a consumer or the converter.
    tma::prepareRoles(role, maps, items, kConfig.producerGroup() * kGroupThreads);
    if constexpr (kConfig.movesRegisters()) ptx::shrinkRegisters<kRegisters.producer>();
    const tma::MapLoader<kConfig.stage(), kConfig.boxColumnsOfC()> loader{args, maps};
    tma::runRoles<kConfig.stage()>(role, loader, maps, items, shared.loads, shared.tiles);
    if constexpr (kConfig.scalesBlocks()) {
      const unsigned run = threadIdx.x % kGroupThreads - kWarpSize;
      if (run < scaleRunsOf(kConfig)) loadScales(args, items, shared, run);
    }
  }
}

}  // namespace switchblas::wgmma
