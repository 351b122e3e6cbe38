// What the roles of a wgmma kernel share: the rings in shared memory, and the walk over the work.
#pragma once

#include "kernels/parts/element.cuh"
#include "kernels/ptx/barrier.cuh"
#include "kernels/wgmma/host.hpp"

namespace switchblas::wgmma {

// A place in a ring: the stage, and the parity of the lap.
template <int kStages>
struct Cursor {
  unsigned stage = 0;
  unsigned lap = 0;

  __device__ void next() {
    if (++stage == kStages) {
      stage = 0;
      lap ^= 1;
    }
  }

  __device__ void skip(unsigned steps) {
    lap ^= (stage + steps) / kStages % 2;
    stage = (stage + steps) % kStages;
  }
};

// The barriers of a ring that `kBlocks` blocks of a cluster fill together. One lane releases a
// stage for its warp, unless kEveryLane. That costs more, but racecheck can follow it.
template <int kStages, int kBlocks = 1, bool kEveryLane = false>
struct Ring {
  using Place = Cursor<kStages>;

  ptx::Barrier full[kStages];
  ptx::Barrier empty[kStages];

  __device__ void init(int writers, int readingWarps) {
#pragma unroll
    for (int stage = 0; stage < kStages; ++stage) {
      full[stage].init(writers);
      empty[stage].init(readingWarps * (kBlocks + (kEveryLane ? kWarpSize : 0)));
    }
  }

  __device__ void awaitEmpty(Place place) { empty[place.stage].wait(place.lap ^ 1); }
  __device__ void awaitFull(Place place) { full[place.stage].wait(place.lap); }

  // Called by each warp that has finished reading the stage.
  __device__ void release(Place place) {
    const unsigned lane = threadIdx.x % kWarpSize;
    if constexpr (kEveryLane) empty[place.stage].arrive();
    if constexpr (kBlocks == 1) {
      if (lane == 0) empty[place.stage].arrive();
    } else {
      if (lane < kBlocks) empty[place.stage].arriveInBlock(lane);
    }
    ptx::jitter();
  }
};

template <Config kConfig>
struct Shared {
  using LoadRing = Ring<kConfig.stages(), kConfig.cluster.size(), kConfig.scalesBlocks()>;
  using ConvertedRing = Ring<kConfig.convertedStages()>;
  static constexpr int kLoadedBytes = kConfig.stages() * kConfig.stageBytes();

  // Every tile starts on a multiple of the period of its swizzle.
  char tiles[kLoadedBytes + kConfig.convertedStages() * kConfig.convertedBytes() +
             kConfig.stages() * kConfig.scaleBytes()];
  alignas(1024) char chunks[kConfig.consumers][2][kConfig.chunkBytes()];
  LoadRing loads;
  ConvertedRing conversions;
  // One byte for each converter warp: its part of B holds a value that the split cannot carry.
  Pack<uint8_t, kGroupWarps> tripped[kConfig.convertedStages()];

  __device__ char* a(unsigned stage) { return tiles + stage * kConfig.stageBytes(); }
  __device__ char* b(unsigned stage) { return a(stage) + kConfig.a().bytes(); }
  __device__ char* converted(unsigned stage) {
    return tiles + kLoadedBytes + stage * kConfig.convertedBytes();
  }
  // Those of the tile's rows, then of its columns. No kernel has both these and converted stages.
  __device__ float* scales(unsigned stage) {
    return reinterpret_cast<float*>(tiles + kLoadedBytes + stage * kConfig.scaleBytes());
  }
};

// Named barriers.
constexpr int kAllConsumersBarrier = 1;
constexpr int kFirstTurnBarrier = 2;   // one for each of two consumers
constexpr int kFirstChunkBarrier = 4;  // one for each consumer

// The items of the schedule that this block's cluster takes. Every role walks the same ones.
template <Config kConfig>
struct WorkWalk {
  const Schedule& schedule;
  unsigned index = blockIdx.x / kConfig.cluster.size();

  __device__ static unsigned stride() { return gridDim.x / kConfig.cluster.size(); }
  // Ranks count down a cluster's blocks, then across.
  __device__ static int rankDown() { return blockIdx.x % kConfig.cluster.m; }
  __device__ static int rankAcross() { return blockIdx.x / kConfig.cluster.m % kConfig.cluster.n; }
  __device__ static int rowInCluster() { return rankDown() * kConfig.m; }
  __device__ static int columnInCluster() { return rankAcross() * kConfig.n; }

  __device__ bool more() const { return index < schedule.workCount; }
  __device__ bool isLast() const { return index + stride() >= schedule.workCount; }
  __device__ Work work() const { return schedule.at(index); }
  __device__ void next() { index += stride(); }
};

}  // namespace switchblas::wgmma
