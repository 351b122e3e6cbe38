// The producer: one thread that keeps the ring of loaded stages full.
#pragma once

#include "kernels/ptx/tma.cuh"
#include "kernels/wgmma/pipeline.cuh"

namespace switchblas::wgmma {

// `count` bits, `stride` apart.
constexpr unsigned spacedBits(int count, int stride) {
  return ((1U << count * stride) - 1) / ((1U << stride) - 1);
}

// Calls `visit(offset in the tile, corner)` for each box in this block's share of one operand.
template <Config kConfig, OperandTile kTile, class Visit>
__device__ void forEachBox(int share, int row, int step, int batch, Visit visit) {
  const int line = share * kTile.boxLines();
  const int k = step * kConfig.k();
#pragma unroll
  for (int strip = 0; strip < kTile.strips; ++strip) {
    visit(strip * kTile.stripBytes() + line * kLineBytes,
          kTile.kMajor ? ptx::Corner{k, row + line, batch}
                       : ptx::Corner{row + strip * kConfig.k(), k + line, batch});
  }
}

// Calls `visit(map, offset in the stage, corner, ranks)` for each box of one step. `ranks` has a
// bit for each block that needs the box, or is 0 if only this one does.
template <Config kConfig, class Visit>
__device__ void forEachBoxOfStep(const GemmArgs& args, const TensorMaps& maps, const Work& work,
                                 int step, Visit visit) {
  using Walk = WorkWalk<kConfig>;
  constexpr Cluster kCluster = kConfig.cluster;
  const unsigned sharersOfA =
      kCluster.n > 1 ? spacedBits(kCluster.n, kCluster.m) << Walk::rankDown() : 0;
  const unsigned sharersOfB =
      kCluster.m > 1 ? spacedBits(kCluster.m, 1) << Walk::rankAcross() * kCluster.m : 0;
  // The map of an operand that all batches share has one batch.
  const auto batchIn = [&](const Matrix& matrix) {
    return matrix.batchStride == 0 ? 0 : work.batch;
  };
  forEachBox<kConfig, kConfig.a()>(
      Walk::rankAcross(), work.row + Walk::rowInCluster(), work.firstStep + step,
      batchIn(args.operands.a),
      [&](int offset, ptx::Corner at) { visit(maps.a, offset, at, sharersOfA); });
  forEachBox<kConfig, kConfig.b()>(Walk::rankDown(), work.column + Walk::columnInCluster(),
                                   work.firstStep + step, batchIn(args.operands.b),
                                   [&](int offset, ptx::Corner at) {
                                     visit(maps.b, kConfig.a().bytes() + offset, at, sharersOfB);
                                   });
}

// Hides the first loads' latency behind the kernel before this one. A prefetch takes as much of
// TMA's time as a load, so more steps would cost more than they save.
constexpr int kPrefetchedSteps = 2;

template <Config kConfig>
__device__ void prefetchFirstSteps(const GemmArgs& args, const TensorMaps& maps, const Work& work) {
#pragma unroll 1
  for (int step = 0; step < min(work.steps, kPrefetchedSteps); ++step) {
    forEachBoxOfStep<kConfig>(
        args, maps, work, step,
        [](const CUtensorMap& map, int, ptx::Corner at, unsigned) { ptx::prefetchBox(map, at); });
  }
}

template <Config kConfig>
__device__ void produce(const GemmArgs& args, const TensorMaps& maps, Shared<kConfig>& shared) {
  WorkWalk<kConfig> walk{args.schedule};
  Work work = walk.work();
  prefetchFirstSteps<kConfig>(args, maps, work);
  ptx::awaitPriorKernels<false>();

  Cursor<kConfig.stages()> place;
  for (;; work = walk.work()) {
#pragma unroll 1
    for (int step = 0; step < work.steps; ++step, place.next()) {
      ptx::Barrier& full = shared.loads.full[place.stage];
      const uint32_t stage = ptx::sharedAddress(shared.a(place.stage));
      shared.loads.awaitEmpty(place);
      full.arriveExpecting(kConfig.stageBytes());
      forEachBoxOfStep<kConfig>(
          args, maps, work, step,
          [&](const CUtensorMap& map, int offset, ptx::Corner at, unsigned ranks) {
            if (ranks != 0) {
              ptx::multicastBox(stage + offset, map, at, full, ptx::RankMask{ranks});
            } else {
              ptx::loadBox(stage + offset, map, at, full);
            }
          });
    }
    if (walk.isLast()) break;
    walk.next();
  }
  // Admitted any earlier, the next kernel's prefetches would only compete with these loads.
  ptx::admitNextKernel();

  // The block must outlive the other blocks' last arrivals on its barriers.
  if constexpr (kConfig.cluster.size() > 1) {
#pragma unroll 1
    for (int stage = 0; stage < kConfig.stages(); ++stage, place.next()) {
      shared.loads.awaitEmpty(place);
    }
  }
}

}  // namespace switchblas::wgmma
