// The start of a kernel's pipeline: one thread that has TMA load each step of each tile into the
// next free stage of a ring. It never touches the data, and runs ahead into the next tile.
#pragma once

#include "kernels/ptx/tma.cuh"
#include "kernels/tma/ring.cuh"
#include "kernels/tma/tensor_maps.hpp"
#include "kernels/tma/work_walk.cuh"

namespace switchblas::tma {

// `count` bits, `stride` apart.
constexpr unsigned spacedBits(int count, int stride) {
  return ((1U << count * stride) - 1) / ((1U << stride) - 1);
}

// Calls `visit(offset in the tile, corner)` for each box in this block's share of one operand.
template <StageLayout kStage, OperandTile kTile, class Visit>
__device__ void forEachBox(int share, int row, int step, int batch, Visit visit) {
  const int line = share * kTile.boxLines();
  const int k = step * kStage.k();
#pragma unroll
  for (int strip = 0; strip < kTile.strips; ++strip) {
    visit(strip * kTile.stripBytes() + line * kLineBytes,
          kTile.kMajor ? ptx::Corner{k, row + line, batch}
                       : ptx::Corner{row + strip * kStage.k(), k + line, batch});
  }
}

// Calls `visit(map, offset in the stage, corner, ranks)` for each box of one step. `ranks` has a
// bit for each block that needs the box, or is 0 if only this one does.
template <StageLayout kStage, class Visit>
__device__ void forEachBoxOfStep(const GemmArgs& args, const TensorMaps& maps, const Work& work,
                                 int step, Visit visit) {
  using Walk = WorkWalk<kStage>;
  constexpr Cluster kCluster = kStage.cluster;
  const unsigned sharersOfA =
      kCluster.n > 1 ? spacedBits(kCluster.n, kCluster.m) << Walk::rankDown() : 0;
  const unsigned sharersOfB =
      kCluster.m > 1 ? spacedBits(kCluster.m, 1) << Walk::rankAcross() * kCluster.m : 0;
  // The map of an operand that all batches share has one batch.
  const auto batchIn = [&](const Matrix& matrix) {
    return matrix.batchStride == 0 ? 0 : work.batch;
  };
  forEachBox<kStage, kStage.a()>(
      Walk::rankAcross(), work.row + Walk::rowInCluster(), work.firstStep + step,
      batchIn(args.operands.a),
      [&](int offset, ptx::Corner at) { visit(maps.a, offset, at, sharersOfA); });
  forEachBox<kStage, kStage.b()>(Walk::rankDown(), work.column + Walk::columnInCluster(),
                                 work.firstStep + step, batchIn(args.operands.b),
                                 [&](int offset, ptx::Corner at) {
                                   visit(maps.b, kStage.a().bytes() + offset, at, sharersOfB);
                                 });
}

// Loads the columns of C that follow `first` in this block's tile, as far as a stage holds them.
template <StageLayout kStage, int kBoxColumns>
__device__ void loadC(const TensorMaps& maps, const Work& work, int first, uint32_t stage,
                      ptx::Barrier& full) {
  using Walk = WorkWalk<kStage>;
  constexpr int kColumns = kStage.columnsOfC(kBoxColumns);
  const int columns = min(kColumns, kStage.n - first);
  full.arriveExpecting(kStage.m * columns * 2);
#pragma unroll 1
  for (int column = 0; column < columns; column += kBoxColumns) {
#pragma unroll
    for (int strip = 0; strip < kStage.m / kStripRowsOfC; ++strip) {
      ptx::loadBox(stage + (strip * kColumns + column) * kLineBytes, maps.d,
                   {work.row + Walk::rowInCluster() + strip * kStripRowsOfC,
                    work.column + Walk::columnInCluster() + first + column, work.batch},
                   full);
    }
  }
}

// `stages` is the first of the ring's, which follow each other. kBoxColumnsOfC is that of D's map,
// or 0 in a kernel that never loads C.
template <StageLayout kStage, int kBoxColumnsOfC, class LoadRing>
__device__ void produce(const GemmArgs& args, const TensorMaps& maps, LoadRing& ring,
                        char* stages) {
  WorkWalk<kStage> walk{args.schedule};
  Work work = walk.work();
  ptx::awaitPriorKernels<false>();

  typename LoadRing::Place place;
  for (;; work = walk.work()) {
#pragma unroll 1
    for (int step = 0; step < work.steps; ++step, place.next()) {
      ptx::Barrier& full = ring.full[place.stage];
      const uint32_t stage = ptx::sharedAddress(stages + place.stage * kStage.bytes());
      ring.awaitEmpty(place);
      // The whole stage: the shares that other blocks multicast count here too.
      full.arriveExpecting(kStage.bytes());
      forEachBoxOfStep<kStage>(
          args, maps, work, step,
          [&](const CUtensorMap& map, int offset, ptx::Corner at, unsigned ranks) {
            if (ranks != 0) {
              ptx::multicastBox(stage + offset, map, at, full, ptx::RankMask{ranks});
            } else {
              ptx::loadBox(stage + offset, map, at, full);
            }
          });
    }
    if constexpr (kBoxColumnsOfC > 0) {
      const int columns = maps.loadedC.isUsed() ? kStage.n : 0;
#pragma unroll 1
      for (int first = 0; first < columns; first += kStage.columnsOfC(kBoxColumnsOfC)) {
        ring.awaitEmpty(place);
        loadC<kStage, kBoxColumnsOfC>(maps, work, first,
                                      ptx::sharedAddress(stages + place.stage * kStage.bytes()),
                                      ring.full[place.stage]);
        place.next();
      }
    }
    if (walk.isLast()) break;
    walk.next();
  }
  ptx::admitNextKernel();
  ring.awaitLastReleases(place);
}

}  // namespace switchblas::tma
