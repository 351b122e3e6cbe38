// The end of a tile in a kernel with swapped operands. Each warp holds 16 whole columns of every
// block, so it passes them through its own part of the chunks, and meets no other warp.
#pragma once

#include "kernels/tma/tensor_maps.hpp"
#include "kernels/wgmma/store_by_threads.cuh"
#include "kernels/wgmma/store_through_cluster.cuh"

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
    if constexpr (kConfig.reducesInCluster()) {
      if (args_.schedule.reduction == Reduction::cluster) {
        return storeThroughCluster(args_, acc, chunks_, work, firstColumn_);
      }
    }
    withOutput<kConfig.input>(args_, work, [&]<class Out>(const Output<Out>& output) {
      if constexpr (sizeof(Out) == 2) {
        if (output.isPlain() && args_.problem.m % 8 == 0 && output.template movesPacksOf<8>()) {
          return storeRounded(output, acc, work);
        }
      }
      storeAny(output, acc, work);
    });
  }

  __device__ void finish() const {}

 private:
  using Walk = WorkWalk<kConfig>;
  static constexpr int kBlocks = kConfig.blocksPerConsumer();
  static constexpr int kWarpColumns = kBlockRows / kGroupWarps;
  static constexpr int kColumnBytes = 2 * kConfig.chunkBytes() / kBlockRows;  // in a piece
  static constexpr int kPieceRows = kColumnBytes / sizeof(float);
  static constexpr int kPiecesDown = ceilDiv(kConfig.m, kPieceRows);
  static_assert(kPieceRows % 32 == 0 && (kConfig.scalesBlocks() || !isFp8(kConfig.input)));

  // The warp's own.
  template <class T>
  __device__ T* piece() const {
    return reinterpret_cast<T*>(chunks_.shared().chunks[chunks_.consumer()][0] +
                                chunks_.layout().firstRowOfWarp() * kColumnBytes);
  }

  __device__ Region regionOf(const Work& work, int block, int down, int rows) const {
    const int across = block * kBlockRows + chunks_.layout().firstRowOfWarp();
    return clip(args_.problem, rowOf(work) + down, columnOf(work) + across,
                min(rows, kConfig.m - down), kWarpColumns);
  }

  // The usual call: D is alpha times the accumulators, in 16 bits. Gives the bits of storeAny().
  template <class Out>
  __device__ __forceinline__ void storeRounded(const Output<Out>& output,
                                               Accumulators<kConfig>& acc, const Work& work) const {
    constexpr int kRows = kColumnBytes / 2;
    constexpr int kLanesDown = kColumnBytes / sizeof(uint4);
    const unsigned lane = chunks_.layout().lane();
    const auto packAt = [&](unsigned pack, unsigned column) {
      return piece<uint4>() + column * kLanesDown + (pack ^ column % 8);
    };
#pragma unroll
    for (int block = 0; block < kBlocks; ++block) {
      const auto pair = [&](int i) {
        return roundPair<Out>(output.alpha * acc[block][i], output.alpha * acc[block][i + 1]);
      };
#pragma unroll
      for (int down = 0; down < kConfig.m; down += kRows) {
#pragma unroll
        for (int row = down; row < std::min(down + kRows, kConfig.m); row += 8) {
          ptx::storeBlocks(ptx::sharedAddress(packAt((row - down) / 8, lane % kWarpColumns)),
                           pair(row / 2), pair(row / 2 + 2));
        }
        // Every lane's part of the piece is there.
        __syncwarp();
        const Region region = regionOf(work, block, down, kRows);
        const int row = lane % kLanesDown * 8;
        Out* const target = output.d + region.row + row + region.column * output.ldd;
#pragma unroll
        for (int first = 0; first < kWarpColumns; first += kWarpSize / kLanesDown) {
          const int column = first + lane / kLanesDown;
          const uint4 pack = *packAt(lane % kLanesDown, column);
          if (row < region.rows && column < region.columns) {
            *reinterpret_cast<uint4*>(target + column * output.ldd) = pack;
          }
        }
        // No lane still reads it.
        __syncwarp();
      }
    }
  }

  // The loop stays rolled, so that drain() is compiled once.
  template <class Out>
  __device__ __forceinline__ void storeAny(const Output<Out>& output, Accumulators<kConfig>& acc,
                                           const Work& work) const {
    const AccumulatorLayout layout = chunks_.layout();
#pragma unroll 1
    for (int index = 0; index < kBlocks * kPiecesDown; ++index) {
      withConstant<kBlocks * kPiecesDown>(index, [&](auto known) {
        write<known % kPiecesDown * kPieceRows>(piece<float>(), acc[known / kPiecesDown], layout);
      });
      // Every lane's part of the piece is there.
      __syncwarp();
      drain<kPieceRows, kConfig.packsOfCInFlight()>(
          output, regionOf(work, index / kPiecesDown, index % kPiecesDown * kPieceRows, kPieceRows),
          {static_cast<int>(layout.lane()), kWarpSize}, [&](auto width, int row, int column) {
            return loadPack<width>(piece<float>() + placeOf(row, column));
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
