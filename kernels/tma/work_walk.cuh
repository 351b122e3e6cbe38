// The outer loop of a persistent block: the items of the schedule that its cluster takes. Every
// role walks the same ones by itself, so only stages pass between them.
#pragma once

#include "core/schedule.hpp"
#include "kernels/tma/stage_layout.hpp"

namespace switchblas::tma {

template <StageLayout kStage>
struct WorkWalk {
  const Schedule& schedule;
  unsigned index = blockIdx.x / kStage.cluster.size();

  __device__ static unsigned stride() { return gridDim.x / kStage.cluster.size(); }
  // Ranks count down a cluster's blocks, then across.
  __device__ static int rankDown() { return blockIdx.x % kStage.cluster.m; }
  __device__ static int rankAcross() { return blockIdx.x / kStage.cluster.m % kStage.cluster.n; }
  __device__ static int rowInCluster() { return rankDown() * kStage.m; }
  __device__ static int columnInCluster() { return rankAcross() * kStage.n; }

  __device__ bool more() const { return index < schedule.workCount; }
  __device__ bool isLast() const { return index + stride() >= schedule.workCount; }
  __device__ Work work() const { return schedule.at(index); }
  __device__ void next() { index += stride(); }
};

}  // namespace switchblas::tma
