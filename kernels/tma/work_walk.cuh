// The outer loop of a persistent block: the items of the schedule that its cluster takes. Every
// role walks the same ones by itself: at a fixed stride, or as tile_dealer.cuh deals them.
#pragma once

#include "core/schedule.hpp"
#include "kernels/tma/stage_layout.hpp"
#include "kernels/tma/tile_dealer.cuh"

namespace switchblas::tma {

// Where a launch's items come from. Each role makes its own WorkWalk of this, since an index that
// they shared would outlive the moving of registers, and spill.
struct WorkSource {
  const Schedule& schedule;
  Deck& deck;
  bool isDealt;
};

template <StageLayout kStage>
struct WorkWalk : WorkSource {
  unsigned index = blockIdx.x / kStage.cluster.size();
  unsigned turn = 0;  // how many items came before this one

  __device__ static unsigned stride() { return gridDim.x / kStage.cluster.size(); }
  __device__ static bool leadsCluster() { return blockIdx.x % kStage.cluster.size() == 0; }
  // Ranks count down a cluster's blocks, then across.
  __device__ static int rankDown() { return blockIdx.x % kStage.cluster.m; }
  __device__ static int rankAcross() { return blockIdx.x / kStage.cluster.m % kStage.cluster.n; }
  __device__ static int rowInCluster() { return rankDown() * kStage.m; }
  __device__ static int columnInCluster() { return rankAcross() * kStage.n; }

  __device__ bool more() const { return index < schedule.workCount; }
  __device__ Work work() const {
    const Work work = schedule.at(
        schedule.reduction == Reduction::twoPass ? schedule.sliceBySlice(index) : index);
    return canFold(kStage.m * kStage.cluster.m, kStage.n * kStage.cluster.n) ? schedule.fold(work)
                                                                             : work;
  }

  // These may wait until the producer has started this item.
  __device__ unsigned following() const {
    return isDealt ? deck.itemAfter(turn) : index + stride();
  }
  __device__ bool isLast() const { return following() >= schedule.workCount; }
  __device__ void next() {
    index = following();
    if (kStage.cluster.size() == 1 && isDealt) deck.read[turn % Deck::kSlots].arrive();
    ++turn;
  }
};

}  // namespace switchblas::tma
