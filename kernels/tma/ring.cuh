// Between a producer and its readers: a ring of stages in shared memory, with two barriers for
// each.
//
//   writer:  awaitEmpty(place), fill the stage, arrive at full[place.stage]
//   reader:  awaitFull(place), read the stage, release(place)
#pragma once

#include "kernels/parts/element.cuh"
#include "kernels/ptx/barrier.cuh"

namespace switchblas::tma {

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

  // For whole warps. Where the compiler cannot see that their threads agree on the place, it makes
  // every descriptor in each thread, and a step of a thin tile takes twice as long.
  __device__ void markUniform() {
    stage = __shfl_sync(kFullWarp, stage, 0);
    lap = __shfl_sync(kFullWarp, lap, 0);
  }

  __device__ void skip(unsigned steps) {
    lap ^= (stage + steps) / kStages % 2;
    stage = (stage + steps) % kStages;
  }
};

// Who releases a stage for a warp. Where lanes read it themselves, racecheck can follow only a
// release by each of them, which costs more.
enum class Releaser : uint8_t { oneLane, everyLane, either };

// The barriers of a ring that `kBlocks` blocks of a cluster fill together.
template <int kStages, int kBlocks = 1, Releaser kReleaser = Releaser::oneLane>
struct Ring {
  using Place = Cursor<kStages>;
  static constexpr bool kEveryLane = kReleaser == Releaser::everyLane;
  static constexpr int kWeight = kReleaser == Releaser::either ? kWarpSize : 1;  // of a warp

  // Keeps readers out of a stage until every writer has arrived, and all expected bytes are in.
  ptx::Barrier full[kStages];
  // Keeps writers out until every reading warp is done: of every block, since a multicast writes to
  // the stage in all of them.
  ptx::Barrier empty[kStages];

  // Does its work in the block's first thread.
  __device__ void init(int writers, int readingWarps) {
    if (threadIdx.x != 0) return;
#pragma unroll
    for (int stage = 0; stage < kStages; ++stage) {
      full[stage].init(writers);
      empty[stage].init(readingWarps * (kBlocks * kWeight + (kEveryLane ? kWarpSize : 0)));
    }
    ptx::publishBarriers();
  }

  // In the first lap this returns at once.
  __device__ void awaitEmpty(Place place) { empty[place.stage].wait(place.lap ^ 1); }
  __device__ void awaitFull(Place place) { full[place.stage].wait(place.lap); }

  // Called by each warp that has finished reading the stage.
  __device__ void release(Place place) {
    if constexpr (kEveryLane) empty[place.stage].arrive();
    if constexpr (kBlocks == 1) {
      if (ptx::electOne())
        kWeight == 1 ? empty[place.stage].arrive() : empty[place.stage].arrive(kWeight);
    } else {
      const unsigned lane = threadIdx.x % kWarpSize;
      if (lane < kBlocks)
        kWeight == 1 ? empty[place.stage].arriveInBlock(lane)
                     : empty[place.stage].arriveInBlock(lane, kWeight);
    }
    ptx::jitter();
  }

  // The same, called by each lane for itself.
  __device__ void releaseByLane(Place place) {
    static_assert(kReleaser == Releaser::either);
    if constexpr (kBlocks == 1) {
      empty[place.stage].arrive();
    } else {
#pragma unroll
      for (int rank = 0; rank < kBlocks; ++rank) empty[place.stage].arriveInBlock(rank);
    }
    ptx::jitter();
  }

  // A block must outlive the other blocks' last arrivals on its barriers. Its producer calls this
  // with the place that it would have filled next.
  __device__ void awaitLastReleases(Place place) {
    if constexpr (kBlocks > 1) {
#pragma unroll 1
      for (int stage = 0; stage < kStages; ++stage, place.next()) awaitEmpty(place);
    }
  }
};

// For all warps of a block, each in its own role, once its barriers are set up.
template <int kBlocks>
__device__ void awaitBarriers() {
  // No warp uses a barrier before it is set up.
  ptx::syncRoles();
  // Nor does another block, by its multicasts or its releases.
  if constexpr (kBlocks > 1) ptx::syncClusterRelaxed();
}

}  // namespace switchblas::tma
