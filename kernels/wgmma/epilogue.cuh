// A consumer's way from registers to D. Sums pass through shared memory in chunks of 64 rows.
// TMA stores the common case while the next tile runs; drain() stores every other.
#pragma once

#include "kernels/parts/tile_epilogue.cuh"
#include "kernels/ptx/tma.cuh"
#include "kernels/wgmma/main_loop.cuh"

namespace switchblas::wgmma {

// Calls `use` with a value below kCount as an integral_constant, which can index registers.
template <int kCount, class Use>
__device__ void withConstant(int value, Use use) {
  if constexpr (kCount > 1) {
    if (value < kCount - 1) return withConstant<kCount - 1>(value, use);
  }
  use(std::integral_constant<int, kCount - 1>{});
}

template <Config kConfig>
class Epilogue {
 public:
  // Reads device scalars, so the kernels before this one must have finished.
  __device__ Epilogue(const GemmArgs& args, const TensorMaps& maps, Shared<kConfig>& shared,
                      int consumer, int firstRow)
      : args_(args), maps_(maps), shared_(shared), consumer_(consumer), firstRow_(firstRow) {
    const Operands& operands = args.operands;
    const bool hasBias = operands.bias.data != nullptr;
    const bool suitsTma = maps.hasD && operands.activation == Activation::none &&
                          !(hasBias && operands.bias.perColumn) &&
                          (kIsFloat || args.problem.output == DataType::i32);
    if (suitsTma && valueOf<Sum>(operands.beta, operands.scalarType) == 0) {
      tmaAlpha_ = valueOf<Sum>(operands.alpha, operands.scalarType);
    }
  }

  // Lets C travel to L2 while the tile is multiplied.
  __device__ void prepare(const Work& work) const {
    if (tmaAlpha_ != 0 || work.slot >= 0) return;
    const ptx::Corner corner = cornerOf(work);
    withOutputOfBatch<kConfig.input>(args_, work.batch, [&](const auto& output) {
      constexpr int kRows = kBlocks * kBlockRows;
      prefetchC<kRows>(output, clip(args_.problem, corner.row, corner.column, kRows, kConfig.n),
                       {static_cast<int>(thread()), kGroupThreads});
    });
  }

  __device__ void store(Sums<kConfig>& sums, const Work& work) {
    // Otherwise every address below is worked out before the main loop, and crowds it.
    ptx::pinRegisters(thread_);
    const ptx::Corner corner = cornerOf(work);
    if constexpr (isFp8(kConfig.input)) applyScales(sums, corner);
    if constexpr (kConfig.reducesInCluster()) {
      if (args_.schedule.reduction == Reduction::cluster) return storeThroughCluster(sums, work);
    }
    // TMA clips a store to whole 16 bytes, not to elements.
    const bool clipsExactly =
        corner.row + kBlocks * kBlockRows <= args_.problem.m || args_.problem.m % 8 == 0;
    const bool byTma = tmaAlpha_ != 0 && work.slot < 0 && clipsExactly;
    const DataType output = args_.problem.output;
    if constexpr (isFp8(kConfig.input)) {
      if (byTma && output == DataType::bf16) return storeNarrow<DataType::bf16>(sums, corner);
      if (byTma && output == DataType::f16) return storeNarrow<DataType::f16>(sums, corner);
    } else if constexpr (sizeOf(kConfig.input) == 2) {
      if (byTma && output == kConfig.input) return storeNarrow<kConfig.input>(sums, corner);
    } else {
      if (byTma) return storeWide(sums, corner);
    }
    storeByThreads(sums, work, corner);
  }

  // Shared memory must outlive the stores that read it.
  __device__ void finish() {
    if (thread() == 0) ptx::awaitStoreReads();
  }

 private:
  using Sum = Accumulator<kConfig.input>;
  using Walk = WorkWalk<kConfig>;
  static constexpr int kBlocks = kConfig.blocksPerConsumer();
  static constexpr bool kIsFloat = std::is_same_v<Sum, float>;
  static constexpr int kWideColumns = kConfig.chunkColumns(4);
  static constexpr int kWideChunks = ceilDiv(kConfig.n, kWideColumns);
  // The largest tiles leave few registers beside their sums.
  static constexpr int kPacksOfC = kBlocks * kConfig.n <= 256 ? 4 : kConfig.alternating ? 1 : 2;

  __device__ ptx::Corner cornerOf(const Work& work) const {
    return {work.row + Walk::rowInCluster() + firstRow_, work.column + Walk::columnInCluster(),
            work.batch};
  }

  __device__ unsigned thread() const { return thread_; }
  __device__ unsigned rowInBlock() const {
    return thread() / kWarpSize * 16 + thread() % kWarpSize / 4;
  }

  __device__ char* buffer() { return shared_.chunks[consumer_][bufferIndex_]; }

  // Ends the writing of a chunk. Once all threads are past this, the other buffer is free too.
  __device__ char* sealChunk() {
    char* const chunk = buffer();
    bufferIndex_ ^= 1;
    if (thread() == 0) ptx::awaitStoreReads();
    ptx::syncNamed(kFirstChunkBarrier + consumer_, kGroupThreads);
    return chunk;
  }

  template <int kElementBytes>
  __device__ void sendChunk(ptx::Corner corner, int block, int firstColumn) {
    constexpr int kColumns = kConfig.chunkColumns(kElementBytes);
    constexpr int kBoxColumns = kConfig.storeBoxColumns(kElementBytes);
    constexpr int kStripRows = kLineBytes / kElementBytes;
    ptx::publishSharedStores();
    const uint32_t chunk = ptx::sharedAddress(sealChunk());
    if (thread() != 0) return;
#pragma unroll
    for (int strip = 0; strip < kBlockRows / kStripRows; ++strip) {
#pragma unroll
      for (int column = 0; column < kColumns; column += kBoxColumns) {
        if (firstColumn + column >= kConfig.n) break;
        ptx::storeBox(maps_.d,
                      {corner.row + block * kBlockRows + strip * kStripRows,
                       corner.column + firstColumn + column, corner.batch},
                      chunk + (strip * kColumns + column) * kLineBytes);
      }
    }
    ptx::commitStores();
  }

  // Scaling is linear, so it can come before any reduction. Indices past an edge are clamped.
  __device__ void applyScales(Sums<kConfig>& sums, ptx::Corner corner) const {
    const Operands& operands = args_.operands;
    const int lastRow = args_.problem.m - 1;
    const int lastColumn = args_.problem.n - 1;
    const float commonB = operands.scaleB.isVector ? 1 : scaleAt(operands.scaleB, 0);
#pragma unroll
    for (int i = 0; i < 2 * kBlocks; ++i) {
      const int row = corner.row + i / 2 * kBlockRows + i % 2 * 8 + rowInBlock();
      const float scale = scaleAt(operands.scaleA, min(row, lastRow)) * commonB;
#pragma unroll
      for (int j = 0; j < kConfig.n / 4; ++j) sums[i / 2][j / 2 * 4 + i % 2 * 2 + j % 2] *= scale;
    }
    if (!operands.scaleB.isVector) return;
#pragma unroll
    for (int j = 0; j < kConfig.n / 4; ++j) {
      const int column = corner.column + j / 2 * 8 + thread() % 4 * 2 + j % 2;
      const float scale = operands.scaleB.data[min(column, lastColumn)];
#pragma unroll
      for (int i = 0; i < 2 * kBlocks; ++i) sums[i / 2][j / 2 * 4 + i % 2 * 2 + j % 2] *= scale;
    }
  }

  // The bias of this thread's upper and lower row in a block.
  __device__ Pack<Sum, 2> biasOf(ptx::Corner corner, int block) const {
    Pack<Sum, 2> values{};
    if constexpr (kIsFloat) {
      const Bias& bias = args_.operands.bias;
#pragma unroll
      for (int half = 0; half < 2; ++half) {
        const int row = corner.row + block * kBlockRows + rowInBlock() + 8 * half;
        if (bias.data != nullptr && row < args_.problem.m) {
          values.at[half] = biasAt<float>(bias, corner.batch * bias.batchStride + row);
        }
      }
    }
    return values;
  }

  // Writes `valueAt(i)` for each of this thread's sums in one chunk of 4-byte elements.
  template <class ValueAt>
  __device__ void writeWideChunk(int firstColumn, ValueAt valueAt) {
#pragma unroll
    for (int i = 0; i < kWideColumns / 2; ++i) {
      if (firstColumn + 2 * i >= kConfig.n) break;
      const unsigned offset =
          offsetInStrips(rowInBlock() + i / 2 % 2 * 8, thread() % 4 * 2 + i % 2, kWideColumns);
      *reinterpret_cast<Sum*>(buffer() + offset + i / 4 * 8 * kLineBytes) =
          valueAt(firstColumn / 2 + i);
    }
  }

  __device__ void storeWide(Sums<kConfig>& sums, ptx::Corner corner) {
#pragma unroll
    for (int block = 0; block < kBlocks; ++block) {
      const auto bias = biasOf(corner, block);
#pragma unroll
      for (int first = 0; first < kConfig.n; first += kWideColumns) {
        writeWideChunk(first,
                       [&](int i) { return tmaAlpha_ * sums[block][i] + bias.at[i / 2 % 2]; });
        sendChunk<4>(corner, block, first);
      }
    }
  }

  template <DataType kOutput>
  __device__ void storeNarrow(Sums<kConfig>& sums, ptx::Corner corner) {
    constexpr int kColumns = kConfig.chunkColumns(2);
    const unsigned lane = thread() % kWarpSize;
    const unsigned line =
        swizzled(lane / 16 * 8 + lane % 8, thread() / kWarpSize * 32 + lane / 8 % 2 * 16);
#pragma unroll
    for (int block = 0; block < kBlocks; ++block) {
      const auto bias = biasOf(corner, block);
      const auto pair = [&](int i) {
        return roundPair<Element<kOutput>>(tmaAlpha_ * sums[block][2 * i] + bias.at[i % 2],
                                           tmaAlpha_ * sums[block][2 * i + 1] + bias.at[i % 2]);
      };
#pragma unroll
      for (int first = 0; first < kConfig.n; first += kColumns) {
#pragma unroll
        for (int column = first; column < first + kColumns; column += 16) {
          if (column >= kConfig.n) break;
          const uint32_t target =
              ptx::sharedAddress(buffer()) + line + (column - first) * kLineBytes;
          const int i = column / 4;
          if (column + 16 <= kConfig.n) {
            ptx::storeTransposed(target, pair(i), pair(i + 1), pair(i + 2), pair(i + 3));
          } else {
            ptx::storeTransposed(target, pair(i), pair(i + 1));
          }
        }
        sendChunk<2>(corner, block, first);
      }
    }
  }

  // The loop over chunks stays rolled, so that drain() is compiled once.
  __device__ void storeByThreads(Sums<kConfig>& sums, const Work& work, ptx::Corner corner) {
    withOutput<kConfig.input>(args_, work, [&](const auto& output) {
#pragma unroll 1
      for (int chunk = 0; chunk < kBlocks * kWideChunks; ++chunk) {
        withConstant<kBlocks * kWideChunks>(chunk, [&](auto known) {
          writeWideChunk(known % kWideChunks * kWideColumns,
                         [&](int i) { return sums[known / kWideChunks][i]; });
        });
        const char* written = sealChunk();
        const int first = chunk % kWideChunks * kWideColumns;
        const Region region =
            clip(args_.problem, corner.row + chunk / kWideChunks * kBlockRows,
                 corner.column + first, kBlockRows, min(kWideColumns, kConfig.n - first));
        drain<kBlockRows, kPacksOfC>(output, region, {static_cast<int>(thread()), kGroupThreads},
                                     [&](auto width, int row, int column) {
                                       return loadPack<width>(reinterpret_cast<const Sum*>(
                                           written + offsetInStrips(row, column, kWideColumns)));
                                     });
      }
    });
  }

  // The block has one item of work, so its ring is free once every consumer is done.
  __device__ void storeThroughCluster(Sums<kConfig>& sums, const Work& work) {
    constexpr int kThreads = kConfig.consumers * kGroupThreads;
    auto* tile = reinterpret_cast<SumTile<Sum, kConfig.m, kConfig.n>*>(shared_.tiles);
    static_assert(sizeof(*tile) <= Shared<kConfig>::kLoadedBytes);
    if constexpr (kConfig.consumers > 1) ptx::syncNamed(kAllConsumersBarrier, kThreads);
#pragma unroll
    for (int block = 0; block < kBlocks; ++block) {
#pragma unroll
      for (int i = 0; i < kConfig.n / 2; ++i) {
        tile->at(firstRow_ + block * kBlockRows + rowInBlock() + i / 2 % 2 * 8,
                 i / 4 * 8 + thread() % 4 * 2 + i % 2) = sums[block][i];
      }
    }
    finishTile<kConfig.input>(args_, work, tile,
                              {consumer_ * kGroupThreads + static_cast<int>(thread()), kThreads});
  }

  const GemmArgs& args_;
  const TensorMaps& maps_;
  Shared<kConfig>& shared_;
  int consumer_;
  int firstRow_;
  unsigned thread_ = threadIdx.x % kGroupThreads;
  int bufferIndex_ = 0;
  Sum tmaAlpha_ = 0;  // 0 if this call cannot store by TMA
};

}  // namespace switchblas::wgmma
