// A consumer's way from registers to D. Accumulators pass through shared memory in chunks of 64
// rows. TMA stores them while the next tile runs; drain() stores partial sums, and a D that TMA
// cannot.
#pragma once

#include "kernels/parts/tile_epilogue.cuh"
#include "kernels/tma/tensor_maps.hpp"
#include "kernels/wgmma/fp8_output.cuh"
#include "kernels/wgmma/fragment.cuh"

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
  __device__ Epilogue(const GemmArgs& args, const tma::TensorMaps& maps, Shared<kConfig>& shared,
                      int consumer, int firstRow)
      : args_(args), maps_(maps), shared_(shared), consumer_(consumer), firstRow_(firstRow) {
    const Operands& operands = args.operands;
    const Matrix& c = operands.c;
    const bool readsC = beta() != 0;
    const bool cIsInWords = (reinterpret_cast<uintptr_t>(c.data) |
                             (c.offset | c.ld | c.batchStride) * sizeOf(args.problem.output)) %
                                4 ==
                            0;
    const bool suitsTma =
        kIsFloat ? !readsC || cIsInWords : !readsC && args.problem.output == DataType::i32;
    if (kConfig.writesFp8() || (maps.hasD && suitsTma)) {
      tmaAlpha_ = valueOf<Acc>(operands.alpha, operands.scalarType);
    }
    readsC_ = readsC;
  }

  // Lets C travel to L2 while the tile is multiplied.
  __device__ void prepare(const Work& work) const {
    if (!readsC_ || work.slot >= 0) return;
    const ptx::Corner corner = cornerOf(work);
    withOutputOfBatch<kConfig.input>(args_, work.batch, [&](const auto& output) {
      constexpr int kRows = kBlocks * kBlockRows;
      prefetchC<kRows>(output, clip(args_.problem, corner.row, corner.column, kRows, kConfig.n),
                       {static_cast<int>(thread()), kGroupThreads});
    });
  }

  // A call would put the accumulators on the stack.
  __device__ __forceinline__ void store(Accumulators<kConfig>& acc, const Work& work) {
    // Otherwise every address below is worked out before the main loop, and crowds it.
    ptx::pinRegisters(thread_);
    const ptx::Corner corner = cornerOf(work);
    const Fragment<kConfig> fragment{args_, acc, corner, thread()};
    if constexpr (isFp8(kConfig.input) && !kConfig.scalesBlocks()) fragment.applyScales();
    if constexpr (kConfig.writesFp8()) return storeAsFp8(fragment);
    if constexpr (kConfig.reducesInCluster()) {
      if (args_.schedule.reduction == Reduction::cluster) return storeThroughCluster(acc, work);
    }
    // TMA clips a store to whole 16 bytes, not to elements.
    const bool clipsExactly =
        corner.row + kBlocks * kBlockRows <= args_.problem.m || args_.problem.m % 8 == 0;
    if (tmaAlpha_ == 0 || work.slot >= 0 || !clipsExactly) return storeByThreads(acc, work, corner);

    // Alpha or a bias by the row costs nothing on the way out. All else takes a pass of its own: so
    // do both together, which would be rounded once here and twice in the tiles that threads store.
    const Operands& operands = args_.operands;
    const bool takesPass =
        kIsFloat &&
        (readsC_ || operands.activation != Activation::none ||
         (operands.bias.data != nullptr && (operands.bias.perColumn || tmaAlpha_ != 1)));
    if constexpr (kIsFloat) {
      if (takesPass) finishInRegisters(fragment);
    }
    withOutputType([&]<class Out>() {
      if constexpr (sizeof(Out) == 2) {
        storeNarrow<Out>(fragment, takesPass);
      } else {
        storeWide(fragment, takesPass);
      }
    });
  }

  // Shared memory must outlive the stores that read it.
  __device__ void finish() {
    if (thread() == 0) ptx::awaitStoreReads();
  }

 private:
  using Acc = Accumulator<kConfig.input>;
  using Walk = WorkWalk<kConfig>;
  static constexpr int kBlocks = kConfig.blocksPerConsumer();
  static constexpr bool kIsFloat = std::is_same_v<Acc, float>;
  static constexpr int kWideColumns = kConfig.chunkColumns(4);
  static constexpr int kWideChunks = ceilDiv(kConfig.n, kWideColumns);
  static constexpr int kPacksOfC = kConfig.spareRegisters() < 16 ? 1 : 2;

  __device__ ptx::Corner cornerOf(const Work& work) const {
    return {work.row + Walk::rowInCluster() + firstRow_, work.column + Walk::columnInCluster(),
            work.batch};
  }

  __device__ unsigned thread() const { return thread_; }
  __device__ unsigned rowInBlock() const {
    return thread() / kWarpSize * 16 + thread() % kWarpSize / 4;
  }

  __device__ char* buffer() { return shared_.chunks[consumer_][bufferIndex_]; }

  __device__ void meet() const { ptx::syncNamed(kFirstChunkBarrier + consumer_, kGroupThreads); }

  // Frees the buffers from TMA's stores: both, or with kLeft = 1 just the next.
  template <int kLeft>
  __device__ void awaitStores() const {
    if (thread() == 0) ptx::awaitStoreReads<kLeft>();
    meet();
  }

  // Ends the writing of a chunk. Once all threads are past this, none still reads the other buffer.
  __device__ char* sealChunk() {
    char* const chunk = buffer();
    bufferIndex_ ^= 1;
    meet();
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

  __device__ Acc beta() const {
    return valueOf<Acc>(args_.operands.beta, args_.operands.scalarType);
  }

  template <class Use>
  __device__ void withOutputType(Use use) const {
    const DataType output = args_.problem.output;
    if constexpr (isFp8(kConfig.input)) {
      if (output == DataType::bf16) return use.template operator()<Element<DataType::bf16>>();
      if (output == DataType::f16) return use.template operator()<Element<DataType::f16>>();
    } else if constexpr (sizeOf(kConfig.input) == 2) {
      if (output == kConfig.input) return use.template operator()<Element<kConfig.input>>();
    }
    use.template operator()<Acc>();
  }

  // Takes the steps of Output::finished() in its order, so that both give the same bits.
  __device__ void finishInRegisters(const Fragment<kConfig>& fragment) {
    const Operands& operands = args_.operands;
    fragment.forEach([&](float& value, int, int) { value = __fmul_rn(value, tmaAlpha_); });
    if (readsC_) withOutputType([&]<class Out>() { fragment.template addC<Out>(beta()); });
    if (operands.bias.data != nullptr) {
      operands.bias.perColumn ? fragment.addColumnBias(stageColumnBias(fragment.corner))
                              : fragment.addRowBias();
    }
    if (operands.activation == Activation::relu) fragment.template activateAll<Activation::relu>();
    if (operands.activation == Activation::gelu) fragment.template activateAll<Activation::gelu>();
  }

  __device__ void storeAsFp8(const Fragment<kConfig>& fragment) {
    // With alpha = 0, NaN in A or B must not reach D.
    if (tmaAlpha_ == 0) fragment.forEach([](float& value, int, int) { value = 0; });
    finishInRegisters(fragment);
    raiseAmax(fragment);
    const auto next = [this] { return buffer(); };
    const auto seal = [this] { return sealChunk(); };
    args_.operands.fp8Output.format == Fp8Format::e5m2 ? storeFp8<__NV_E5M2>(fragment, next, seal)
                                                       : storeFp8<__NV_E4M3>(fragment, next, seal);
  }

  __device__ const float* stageColumnBias(ptx::Corner corner) {
    const Bias& bias = args_.operands.bias;
    const int lastColumn = args_.problem.n - 1;
    awaitStores<0>();
#pragma unroll 1
    for (int i = thread(); i < kConfig.n; i += kGroupThreads) {
      reinterpret_cast<float*>(buffer())[i] =
          biasAt<float>(bias, corner.batch * bias.batchStride + min(corner.column + i, lastColumn));
    }
    return reinterpret_cast<const float*>(sealChunk());
  }

  // Writes `valueAt(i)` for each of this thread's accumulators in one chunk of 4-byte elements.
  template <class ValueAt>
  __device__ void writeWideChunk(int firstColumn, ValueAt valueAt) {
#pragma unroll
    for (int i = 0; i < kWideColumns / 2; ++i) {
      if (firstColumn + 2 * i >= kConfig.n) break;
      const unsigned offset =
          tma::offsetInStrips(rowInBlock() + i / 2 % 2 * 8, thread() % 4 * 2 + i % 2, kWideColumns);
      *reinterpret_cast<Acc*>(buffer() + offset + i / 4 * 8 * kLineBytes) =
          valueAt(firstColumn / 2 + i);
    }
  }

  __device__ void storeWide(const Fragment<kConfig>& fragment, bool isFinished) {
    const Acc alpha = isFinished ? 1 : tmaAlpha_;
#pragma unroll
    for (int block = 0; block < kBlocks; ++block) {
      const auto bias = fragment.rowBias(block, !isFinished);
#pragma unroll
      for (int first = 0; first < kConfig.n; first += kWideColumns) {
        awaitStores<1>();
        writeWideChunk(first,
                       [&](int i) { return alpha * fragment.acc[block][i] + bias.at[i / 2 % 2]; });
        sendChunk<4>(fragment.corner, block, first);
      }
    }
  }

  template <class Out>
  __device__ void storeNarrow(const Fragment<kConfig>& fragment, bool isFinished) {
    const Acc alpha = isFinished ? 1 : tmaAlpha_;
    constexpr int kColumns = kConfig.chunkColumns(2);
    const unsigned lane = thread() % kWarpSize;
    const unsigned line =
        tma::swizzled(lane / 16 * 8 + lane % 8, thread() / kWarpSize * 32 + lane / 8 % 2 * 16);
#pragma unroll
    for (int block = 0; block < kBlocks; ++block) {
      const auto bias = fragment.rowBias(block, !isFinished);
      const auto pair = [&](int i) {
        return roundPair<Out>(alpha * fragment.acc[block][2 * i] + bias.at[i % 2],
                              alpha * fragment.acc[block][2 * i + 1] + bias.at[i % 2]);
      };
#pragma unroll
      for (int first = 0; first < kConfig.n; first += kColumns) {
        awaitStores<1>();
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
        sendChunk<2>(fragment.corner, block, first);
      }
    }
  }

  // The loop over chunks stays rolled, so that drain() is compiled once.
  __device__ void storeByThreads(Accumulators<kConfig>& acc, const Work& work, ptx::Corner corner) {
    awaitStores<0>();
    withOutput<kConfig.input>(args_, work, [&](const auto& output) {
#pragma unroll 1
      for (int chunk = 0; chunk < kBlocks * kWideChunks; ++chunk) {
        withConstant<kBlocks * kWideChunks>(chunk, [&](auto known) {
          writeWideChunk(known % kWideChunks * kWideColumns,
                         [&](int i) { return acc[known / kWideChunks][i]; });
        });
        const char* written = sealChunk();
        const int first = chunk % kWideChunks * kWideColumns;
        const Region region =
            clip(args_.problem, corner.row + chunk / kWideChunks * kBlockRows,
                 corner.column + first, kBlockRows, min(kWideColumns, kConfig.n - first));
        drain<kBlockRows, kPacksOfC>(
            output, region, {static_cast<int>(thread()), kGroupThreads},
            [&](auto width, int row, int column) {
              return loadPack<width>(reinterpret_cast<const Acc*>(
                  written + tma::offsetInStrips(row, column, kWideColumns)));
            });
      }
    });
  }

  // The block has one item of work, so its ring is free once every consumer is done.
  __device__ void storeThroughCluster(Accumulators<kConfig>& acc, const Work& work) {
    constexpr int kThreads = kConfig.consumers * kGroupThreads;
    auto* tile = reinterpret_cast<AccumulatorTile<Acc, kConfig.m, kConfig.n>*>(shared_.tiles);
    static_assert(sizeof(*tile) <= Shared<kConfig>::kLoadedBytes);
    // Warps of one consumer drift apart too, and a late one may still be reading the ring.
    ptx::syncNamed(kAllConsumersBarrier, kThreads);
#pragma unroll
    for (int block = 0; block < kBlocks; ++block) {
#pragma unroll
      for (int i = 0; i < kConfig.n / 2; ++i) {
        tile->at(firstRow_ + block * kBlockRows + rowInBlock() + i / 2 % 2 * 8,
                 i / 4 * 8 + thread() % 4 * 2 + i % 2) = acc[block][i];
      }
    }
    finishTile<kConfig.input>(args_, work, tile,
                              {consumer_ * kGroupThreads + static_cast<int>(thread()), kThreads});
  }

  const GemmArgs& args_;
  const tma::TensorMaps& maps_;
  Shared<kConfig>& shared_;
  int consumer_;
  int firstRow_;
  unsigned thread_ = threadIdx.x % kGroupThreads;
  int bufferIndex_ = 0;
  bool readsC_ = false;
  Acc tmaAlpha_ = 0;  // 0 if this call cannot store by TMA
};

}  // namespace switchblas::wgmma
