// The end of a tile in a kernel with swapped operands, for a call without a shortcut. Each warp
// passes its columns through its own piece of the chunks, and meets no other warp.
#pragma once

#include "kernels/tma/tensor_maps.hpp"
#include "kernels/wgmma/store_by_threads.cuh"
#include "kernels/wgmma/store_through_cluster.cuh"
#include "kernels/wgmma/swapped_store.cuh"

namespace switchblas::wgmma {

template <Config kConfig>
class SwappedEpilogue {
 public:
  __device__ SwappedEpilogue(const GemmArgs& args, const tma::TensorMaps&, Shared<kConfig>& shared,
                             int consumer, int firstColumn)
      : args_(args), firstColumn_(firstColumn), chunks_(shared, consumer) {}

  // Lets C travel while the tile is multiplied.
  __device__ void prepare(const Work& work) const {
    if (work.slot >= 0) return;
    withOutputOfBatch<kConfig.input>(args_, work.batch, [&](const auto& output) {
      prefetchC<kConfig.m>(
          output, clip(args_.problem, rowOf(work), columnOf(work), kConfig.m, kBlocks * kBlockRows),
          {static_cast<int>(chunks_.thread()), kGroupThreads});
    });
  }

  // A call would put the accumulators on the stack.
  __device__ __forceinline__ void store(Accumulators<kConfig>& acc, const Work& work) {
    // Otherwise every address below is worked out before the main loop, and crowds it.
    chunks_.pinThread();
    if constexpr (isFp8(kConfig.input) && !kConfig.scalesBlocks()) applyScales(acc, work);
    if constexpr (kConfig.reducesInCluster()) {
      if (args_.schedule.reduction == Reduction::cluster) {
        return storeThroughCluster(args_, acc, chunks_, work, firstColumn_);
      }
    }
    withOutput<kConfig.input>(args_, work, [&]<class Out>(const Output<Out>& output) {
      if constexpr (sizeof(Out) == 2) {
        if (output.isPlain() && args_.problem.m % 8 == 0 && output.template movesPacksOf<8>()) {
          const AccumulatorLayout layout = chunks_.layout();
          SwappedStore<kConfig, Out, false> rounded;
          rounded.prepare(output, regionOfWarp<kConfig>(args_.problem, work, firstColumn_, layout),
                          layout);
          return rounded.store(args_.operands, acc, chunks_);
        }
      }
      storeAny(output, acc, work);
    });
  }

  __device__ void finish() const {}

 private:
  using Walk = WorkWalk<kConfig>;
  static constexpr int kBlocks = kConfig.blocksPerConsumer();
  static constexpr int kPieceRows = kPieceBytes<kConfig> / sizeof(float);
  static constexpr int kPiecesDown = ceilDiv(kConfig.m, kPieceRows);
  static_assert(kPieceRows % 32 == 0);

  __device__ Region regionOf(const Work& work, int block, int down, int rows) const {
    const int across = block * kBlockRows + chunks_.layout().firstRowOfWarp();
    return clip(args_.problem, rowOf(work) + down, columnOf(work) + across,
                min(rows, kConfig.m - down), kWarpColumns);
  }

  // As Fragment::applyScales() does.
  __device__ __forceinline__ void applyScales(Accumulators<kConfig>& acc, const Work& work) const {
    const Operands& operands = args_.operands;
    const AccumulatorLayout layout = chunks_.layout();
    const int lastRow = static_cast<int>(args_.problem.m - 1);
    const int lastColumn = static_cast<int>(args_.problem.n - 1);
    forEachSwappedSum<kConfig>(acc, [&](float& sum, int block, int i) {
      const int row = rowOf(work) + layout.column(i);
      const int column = columnOf(work) + block * kBlockRows + layout.row(i);
      sum = __fmul_rn(sum, __fmul_rn(scaleAt(operands.scaleA, min(row, lastRow)),
                                     scaleAt(operands.scaleB, min(column, lastColumn))));
    });
  }

  // The loop stays rolled, so that drain() is compiled once.
  template <class Out>
  __device__ __forceinline__ void storeAny(const Output<Out>& output, Accumulators<kConfig>& acc,
                                           const Work& work) const {
    const AccumulatorLayout layout = chunks_.layout();
#pragma unroll 1
    for (int index = 0; index < kBlocks * kPiecesDown; ++index) {
      withConstant<kBlocks * kPiecesDown>(index, [&](auto known) {
        write<known % kPiecesDown * kPieceRows>(pieceOfWarp<float>(chunks_),
                                                acc[known / kPiecesDown], layout);
      });
      // Every lane's part of the piece is there.
      __syncwarp();
      drain<kPieceRows, kConfig.packsOfCInFlight()>(
          output, regionOf(work, index / kPiecesDown, index % kPiecesDown * kPieceRows, kPieceRows),
          {static_cast<int>(layout.lane()), kWarpSize}, [&](auto width, int row, int column) {
            return loadPack<width>(pieceOfWarp<float>(chunks_) + placeOf(row, column));
          });
      // No lane still reads it.
      __syncwarp();
    }
  }

  // Spreads the four columns that a half warp writes at once over all banks.
  __device__ static unsigned placeOf(unsigned row, unsigned column) {
    return column * kPieceRows + (row ^ column % 4 * 8);
  }

  // The layout's rows are columns of D here, and its columns rows.
  template <int kFirstRow, int kCount>
  __device__ static void write(float* piece, const float (&acc)[kCount], AccumulatorLayout layout) {
    constexpr int kFirst = kFirstRow / 2;
#pragma unroll
    for (int i = 0; i < std::min(kPieceRows / 2, kCount - kFirst); i += 2) {
      const unsigned column = layout.firstRowInWarp() + AccumulatorLayout::rowOffset(i);
      storePack<2>(piece + placeOf(layout.column(i), column),
                   {acc[kFirst + i], acc[kFirst + i + 1]});
    }
  }

  __device__ static int rowOf(const Work& work) { return work.row + Walk::rowInCluster(); }
  __device__ int columnOf(const Work& work) const {
    return work.column + Walk::columnInCluster() + firstColumn_;
  }

  const GemmArgs& args_;
  int firstColumn_;
  Chunks<kConfig> chunks_;
};

}  // namespace switchblas::wgmma
