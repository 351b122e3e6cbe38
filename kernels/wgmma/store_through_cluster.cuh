// The epilogue's way to store when the blocks of a cluster have split k. Each lays its whole tile
// out in shared memory, and finishTile() adds them up.
#pragma once

#include "kernels/parts/tile_epilogue.cuh"
#include "kernels/wgmma/chunks.cuh"

namespace switchblas::wgmma {

// The block has one item of work, so its ring is free once every consumer is done.
template <Config kConfig>
__device__ void storeThroughCluster(const GemmArgs& args, Accumulators<kConfig>& acc,
                                    const Chunks<kConfig>& chunks, const Work& work, int firstRow) {
  using Tile = AccumulatorTile<Accumulator<kConfig.input>, kConfig.m, kConfig.n>;
  constexpr int kThreads = kConfig.consumers * kGroupThreads;
  static_assert(sizeof(Tile) <= Shared<kConfig>::kLoadedBytes);
  auto* tile = reinterpret_cast<Tile*>(chunks.shared().tiles);
  // Warps of one consumer drift apart too, and a late one may still be reading the ring.
  ptx::syncNamed(kAllConsumersBarrier, kThreads);
#pragma unroll
  for (int block = 0; block < kConfig.blocksPerConsumer(); ++block) {
#pragma unroll
    for (int i = 0; i < kConfig.width() / 2; ++i) {
      const int row = firstRow + block * kBlockRows + chunks.layout().row(i);
      const int column = chunks.layout().column(i);
      (kConfig.swapped ? tile->at(column, row) : tile->at(row, column)) = acc[block][i];
    }
  }
  finishTile<kConfig.input>(
      args, work, tile,
      {chunks.consumer() * kGroupThreads + static_cast<int>(chunks.thread()), kThreads});
}

}  // namespace switchblas::wgmma
