// The end of a consumer's tile in a call without a shortcut: picks a way from its registers to D.
//
//   PreparedStore        a packed kernel's usual one, which overlaps with the next tile
//   storeByTma           the same for every epilogue and type of D
//   storeByThreads       partial sums of split-K, an unaligned C or D, and alpha = 0
//   storeThroughCluster  split-K among the blocks of a cluster
//
// Kernels with an FP8 D or with swapped operands have an epilogue of their own.
#pragma once

#include "kernels/tma/tensor_maps.hpp"
#include "kernels/wgmma/prepared_store.cuh"
#include "kernels/wgmma/store_by_threads.cuh"
#include "kernels/wgmma/store_by_tma.cuh"
#include "kernels/wgmma/store_through_cluster.cuh"

namespace switchblas::wgmma {

template <Config kConfig>
class Epilogue {
 public:
  // Reads device scalars, so the kernels before this one must have finished.
  __device__ Epilogue(const GemmArgs& args, const tma::TensorMaps& maps, Shared<kConfig>& shared,
                      int consumer, int firstRow)
      : args_(args), maps_(maps), firstRow_(firstRow), chunks_(shared, consumer) {
    readScalars();
  }

  __device__ void readScalars() {
    const GemmArgs& args = args_;
    const Operands& operands = args.operands;
    const Matrix& c = operands.c;
    int readsC = valueOf<Acc>(operands.beta, operands.scalarType) != 0;
    // Otherwise beta itself is kept through the main loop, and the widest tiles spill it.
    if constexpr (kConfig.stepsOfC() > 0 && !kConfig.grouped) ptx::pinRegisters(readsC);
    readsC_ = readsC != 0;
    // storeByTma() reads C in words. It neither adds C to integers nor converts them.
    const uintptr_t addressBits = reinterpret_cast<uintptr_t>(c.data) |
                                  (c.offset | c.ld | c.batchStride) * sizeOf(args.problem.output);
    const bool cIsInWords = addressBits % 4 == 0;
    const bool suitsTma =
        kIsFloat ? !readsC_ || cIsInWords : !readsC_ && args.problem.output == DataType::i32;
    alpha_ = maps_.hasD && suitsTma ? valueOf<Acc>(operands.alpha, operands.scalarType) : 0;
    // False if alpha was not read. Or if it is 0, since storeByTma() would let NaN in A or B
    // through.
    mayUseTma_ = alpha_ != 0;
    if constexpr (kPrepares) {
      isPrepared_ =
          mayUseTma_ && !readsC_ && suitsPreparedStore(kConfig.usualOutput(), args, alpha_ == 1);
      ptx::pinRegisters(isPrepared_);
    }
  }

  // Lets what the store will read travel while the tile is multiplied.
  __device__ void prepare(const Work& work) {
    if constexpr (kPrepares) {
      if (isPrepared_)
        return prepared_.prepare(args_, cornerOf<kConfig>(work, firstRow_), chunks_.layout());
    }
    if (!readsC_ || work.slot >= 0) return;
    const ptx::Corner corner = cornerOf<kConfig>(work, firstRow_);
    withOutputOfBatch<kConfig.input>(args_, work.batch, [&](const auto& output) {
      prefetchC<kRows>(output, clip(args_.problem, corner.row, corner.column, kRows, kConfig.n),
                       {static_cast<int>(chunks_.thread()), kGroupThreads});
    });
  }

  // After work that needed the registers of all that was prepared.
  __device__ void prepareAgain(const Work& work) {
    prepared_ = {};
    readScalars();
    prepare(work);
  }

  // A call would put the accumulators on the stack.
  __device__ __forceinline__ void store(Accumulators<kConfig>& acc, const Work& work) {
    // Otherwise every address below is worked out before the main loop, and crowds it.
    chunks_.pinThread();
    if constexpr (kPrepares) {
      if (__builtin_expect(isPrepared_, 1))
        return prepared_.store(args_, maps_, acc, chunks_, alpha_);
    }
    const ptx::Corner corner = cornerOf<kConfig>(work, firstRow_);
    const Fragment<kConfig> fragment{args_, acc, corner, chunks_.layout()};
    if constexpr (isFp8(kConfig.input) && !kConfig.scalesBlocks()) fragment.applyScales();
    if constexpr (kConfig.reducesInCluster()) {
      if (args_.schedule.reduction == Reduction::cluster) {
        return storeThroughCluster(args_, acc, chunks_, work, firstRow_);
      }
    }
    // TMA clips a store to whole 16 bytes, not to elements.
    const bool clipsExactly = corner.row + kRows <= args_.problem.m || args_.problem.m % 8 == 0;
    if (!mayUseTma_ || work.slot >= 0 || !clipsExactly) {
      return storeByThreads(args_, acc, chunks_, work, corner);
    }
    storeByTma(fragment, chunks_, maps_, alpha_, readsC_);
  }

  // Free for other use between two stores.
  __device__ Chunks<kConfig>& chunks() { return chunks_; }

  __device__ void finish() const { chunks_.finishStores(); }

 private:
  using Acc = Accumulator<kConfig.input>;
  static constexpr int kRows = kConfig.blocksPerConsumer() * kBlockRows;
  // In other kernels such calls take a shortcut, unless their scalars are on the device.
  static constexpr bool kPrepares = kConfig.preparesStores() && !kConfig.hasShortcuts();
  static constexpr bool kIsFloat = std::is_same_v<Acc, float>;

  const GemmArgs& args_;
  const tma::TensorMaps& maps_;
  int firstRow_;
  Chunks<kConfig> chunks_;
  PreparedStore<kConfig> prepared_;
  int isPrepared_ = 0;
  bool readsC_ = false;
  bool mayUseTma_ = false;  // in this call; store() also looks at the tile
  Acc alpha_ = 0;           // read only for stores by TMA
};

}  // namespace switchblas::wgmma
