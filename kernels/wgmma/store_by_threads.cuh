// The epilogue's way to store what TMA cannot. Accumulators go to a chunk as they are, and the same
// threads drain it through an Output, as the other families do.
#pragma once

#include "kernels/parts/tile_epilogue.cuh"
#include "kernels/wgmma/chunks.cuh"

namespace switchblas::wgmma {

// Calls `use` with a value below kCount as an integral_constant, which can index registers.
template <int kCount, class Use>
__device__ void withConstant(int value, Use use) {
  if constexpr (kCount > 1) {
    if (value < kCount - 1) return withConstant<kCount - 1>(value, use);
  }
  use(std::integral_constant<int, kCount - 1>{});
}

// The loop over chunks stays rolled, so that drain() is compiled once.
template <Config kConfig>
__device__ void storeByThreads(const GemmArgs& args, Accumulators<kConfig>& acc,
                               Chunks<kConfig>& chunks, const Work& work, ptx::Corner corner) {
  using Acc = Accumulator<kConfig.input>;
  constexpr int kColumns = kConfig.chunkColumns(4);
  constexpr int kChunksAcross = ceilDiv(kConfig.n, kColumns);
  constexpr int kChunks = kConfig.blocksPerConsumer() * kChunksAcross;
  // The tile before may have gone by TMA.
  chunks.template awaitStores<0>();
#pragma unroll 1
  for (int chunk = 0; chunk < kChunks; ++chunk) {
    withConstant<kChunks>(chunk, [&](auto known) {
      chunks.writeWide(known % kChunksAcross * kColumns,
                       [&](int i) { return acc[known / kChunksAcross][i]; });
    });
    const char* written = chunks.seal();
    const int first = chunk % kChunksAcross * kColumns;
    const Region region = clip(args.problem, corner.row + chunk / kChunksAcross * kBlockRows,
                               corner.column + first, kBlockRows, min(kColumns, kConfig.n - first));
    // Made anew for each chunk, so that it holds no registers beside the accumulators.
    withOutput<kConfig.input>(args, work, [&](const auto& output) {
      drain<kBlockRows, kConfig.packsOfCInFlight()>(
          output, region, {static_cast<int>(chunks.thread()), kGroupThreads},
          [&](auto width, int row, int column) {
            return loadPack<width>(
                reinterpret_cast<const Acc*>(written + tma::offsetInStrips(row, column, kColumns)));
          });
    });
  }
}

}  // namespace switchblas::wgmma
