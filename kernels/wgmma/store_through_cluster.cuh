// The epilogue's ways to store when the blocks of a cluster have split k. Each lays its whole tile
// out in shared memory, and then adds up a share of the columns from all of them.
#pragma once

#include "kernels/parts/tile_epilogue.cuh"
#include "kernels/wgmma/chunks.cuh"

namespace switchblas::wgmma {

template <Config kConfig>
using TileOfSums = AccumulatorTile<Accumulator<kConfig.input>, kConfig.m, kConfig.n>;

template <Config kConfig>
__device__ Team allConsumers(const Chunks<kConfig>& chunks) {
  return {chunks.consumer() * kGroupThreads + static_cast<int>(chunks.thread()),
          kConfig.consumers * kGroupThreads};
}

// The block has one item of work, so its ring is free once every consumer is done.
template <Config kConfig>
__device__ __forceinline__ TileOfSums<kConfig>* layOutSums(Accumulators<kConfig>& acc,
                                                           const Chunks<kConfig>& chunks,
                                                           int firstRow) {
  static_assert(sizeof(TileOfSums<kConfig>) <= Shared<kConfig>::kLoadedBytes);
  auto* tile = reinterpret_cast<TileOfSums<kConfig>*>(chunks.shared().tiles);
  // Warps of one consumer drift apart too, and a late one may still be reading the ring.
  ptx::syncNamed(kAllConsumersBarrier, kConfig.consumers * kGroupThreads);
#pragma unroll
  for (int block = 0; block < kConfig.blocksPerConsumer(); ++block) {
#pragma unroll
    for (int i = 0; i < kConfig.width() / 2; ++i) {
      const int row = firstRow + block * kBlockRows + chunks.layout().row(i);
      const int column = chunks.layout().column(i);
      (kConfig.swapped ? tile->at(column, row) : tile->at(row, column)) = acc[block][i];
    }
  }
  return tile;
}

template <Config kConfig>
__device__ void storeThroughCluster(const GemmArgs& args, Accumulators<kConfig>& acc,
                                    const Chunks<kConfig>& chunks, const Work& work, int firstRow) {
  finishTile<kConfig.input>(args, work, layOutSums(acc, chunks, firstRow), allConsumers(chunks));
}

// The same for the usual call: an aligned D of 16 bits, and C or a bias by the row that match it.
// Its share is worked out before the main loop, and totals go straight to D.
template <Config kConfig>
class PreparedClusterStore {
 public:
  using Out = Element<kConfig.input>;

  __device__ void prepare(const GemmArgs& args, const Work& work, const Output<Out>& output,
                          Team team) {
    const Region tile = clip(args.problem, work.row, work.column, kConfig.m, kConfig.n);
    const Divisor blocks = args.schedule.slices;
    const int width = blocks.divide(tile.columns + blocks.value() - 1);
    const int first = min(ptx::clusterRank() * width, tile.columns);
    const int end = min(first + width, tile.columns);
    packs_ = {first * kPerColumn + team.thread, end * kPerColumn, static_cast<unsigned>(team.size)};
    rows_ = tile.rows;
    alpha_ = output.alpha;
    beta_ = output.beta;
    d_ = output.d + tile.row + tile.column * output.ldd;
    if (beta_ != 0) {
      c_ = output.c + tile.row + tile.column * args.operands.c.ld;
      prefetchC<kConfig.m>(output, {tile.row, tile.column + first, tile.rows, end - first}, team);
    }
    if (const Bias& bias = args.operands.bias; bias.data != nullptr) {
      bias_ = static_cast<const Out*>(bias.data) + work.batch * bias.batchStride + tile.row;
      if (team.thread * kWide < tile.rows) ptx::prefetchToL2(bias_ + team.thread * kWide);
    }
  }

  // Gives the same bits as storeThroughCluster().
  __device__ __forceinline__ void store(const GemmArgs& args, Accumulators<kConfig>& acc,
                                        const Chunks<kConfig>& chunks, int firstRow) const {
    TileOfSums<kConfig>* const tile = layOutSums(acc, chunks, firstRow);
    const auto rowOf = [](unsigned pack) { return pack % kPerColumn * kWide; };
    // Every block's tile is complete before another reads it.
    ptx::syncCluster();
    // One form for every count, since code that is not there cannot miss the instruction cache.
    addSlicesInGroups<2, 4, true>(
        packs_, args.schedule.slices.value(),
        [&](unsigned pack, int block) {
          return loadPack<kWide>(&ptx::inBlock(tile, block)->at(rowOf(pack), pack / kPerColumn));
        },
        [&](unsigned pack, const Pack<float, kWide>& total) {
          if (rowOf(pack) < rows_) finish(args.operands, rowOf(pack), pack / kPerColumn, total);
        });
    // No block leaves while another still reads its shared memory. Every load has arrived, even of
    // a row past the edge, since the rolled loop over slices has added it.
    ptx::syncClusterRelaxed();
  }

 private:
  static constexpr int kWide = kAccumulatorsPerPack<float>;
  static constexpr unsigned kPerColumn = kConfig.m / kWide;

  __device__ void finish(const Operands& operands, unsigned row, unsigned column,
                         Pack<float, kWide> sums) const {
    using Packed = Pack<Out, kWide>;
    const Packed old =
        c_ == nullptr ? Packed{} : loadPack<kWide>(c_ + row + column * operands.c.ld);
    const Packed bias = bias_ == nullptr ? Packed{} : loadPack<kWide>(bias_ + row);
#pragma unroll
    for (int i = 0; i < kWide; ++i) {
      float& sum = sums.at[i];
      sum = __fmul_rn(alpha_, sum);
      if (c_ != nullptr) sum = fmaf(beta_, static_cast<float>(old.at[i]), sum);
      if (bias_ != nullptr) sum = __fadd_rn(sum, static_cast<float>(bias.at[i]));
    }
    storePack<2>(reinterpret_cast<uint32_t*>(d_ + row + column * operands.d.ld),
                 {roundPair<Out>(sums.at[0], sums.at[1]), roundPair<Out>(sums.at[2], sums.at[3])});
  }

  // Of the tile's corner; null for what the call does not add.
  Out* d_ = nullptr;
  const Out* c_ = nullptr;
  const Out* bias_ = nullptr;
  PackRange packs_{};
  unsigned rows_ = 0;
  float alpha_ = 0;
  float beta_ = 0;
};

}  // namespace switchblas::wgmma
