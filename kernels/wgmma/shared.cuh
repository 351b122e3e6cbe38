// Where the roles of a wgmma kernel meet: its shared memory, and its named barriers.
#pragma once

#include "kernels/parts/accumulator_layout.hpp"
#include "kernels/ptx/tma.cuh"
#include "kernels/tma/ring.cuh"
#include "kernels/tma/work_walk.cuh"
#include "kernels/wgmma/config.hpp"

namespace switchblas::wgmma {

using tma::Cursor;

template <Config kConfig>
using WorkWalk = tma::WorkWalk<kConfig.stage()>;

// Where a consumer's share of its block's tile starts in D.
template <Config kConfig>
__device__ ptx::Corner cornerOf(const Work& work, int firstRow) {
  return {work.row + WorkWalk<kConfig>::rowInCluster() + firstRow,
          work.column + WorkWalk<kConfig>::columnInCluster(), work.batch};
}

// One thread's share of a consumer's blocks of 64 rows, each in an AccumulatorLayout.
template <Config kConfig>
using Accumulators = Accumulator<kConfig.input>[kConfig.blocksPerConsumer()][kConfig.width() / 2];

// What one warp's Fp8Epilogue has no registers to keep through the main loop.
struct Fp8Notes {
  float scaleOfInputs;
  float scaleOfD;
  float alpha;
  bool readsC;
  unsigned amaxBits;
};

template <Config kConfig>
struct Shared {
  static constexpr tma::Releaser kReleaser = kConfig.scalesBlocks() ? tma::Releaser::everyLane
                                             : isPacked(kConfig.arithmetic)
                                                 ? tma::Releaser::either
                                                 : tma::Releaser::oneLane;
  using LoadRing = tma::Ring<kConfig.stages(), kConfig.cluster.size(), kReleaser>;
  using ConvertedRing = tma::Ring<kConfig.convertedStages()>;
  static constexpr int kLoadedBytes = kConfig.stages() * kConfig.stageBytes();

  // Every tile starts on a multiple of the period of its swizzle.
  char tiles[kLoadedBytes + kConfig.convertedStages() * kConfig.convertedBytes() +
             kConfig.stages() * kConfig.scaleBytes()];
  alignas(1024) char chunks[kConfig.consumers][2][kConfig.chunkBytes()];
  LoadRing loads;             // guards a(), b() and scales()
  ConvertedRing conversions;  // guards converted() and `tripped`
  // One byte for each converter warp: its part of B holds a value that may overflow the split.
  Pack<uint8_t, kGroupWarps> tripped[kConfig.convertedStages()];
  tma::Deck deck;
  Fp8Notes fp8Notes[kConfig.consumers][kGroupWarps];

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

// Named barriers, each with what it protects.
constexpr int kAllConsumersBarrier = 1;  // the ring, until storeThroughCluster() may overwrite it
constexpr int kFirstTurnBarrier = 2;     // one for each of two consumers: its turn, see Turns
constexpr int kFirstChunkBarrier = 4;    // one for each consumer: its two buffers, see Chunks

}  // namespace switchblas::wgmma
