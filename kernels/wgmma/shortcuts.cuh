// The epilogues of the calls that shortcut.hpp picks out. Each works out where its tile goes before
// the main loop, and so ignores the Work that store() is given.
#pragma once

#include "kernels/wgmma/prepared_store.cuh"
#include "kernels/wgmma/store_through_cluster.cuh"
#include "kernels/wgmma/swapped_store.cuh"

namespace switchblas::wgmma {

template <Config kConfig>
struct ShortcutBase {
  using Out = Element<kConfig.usualOutput()>;

  __device__ ShortcutBase(const GemmArgs& args, const tma::TensorMaps& maps,
                          Shared<kConfig>& shared, int consumer, int firstRow)
      : args(args), maps(maps), firstRow(firstRow), chunks(shared, consumer) {}

  // Without the branches for scalars on the device and for pointer arrays.
  __device__ Output<Out> outputOf(const Work& work) const {
    const Operands& operands = args.operands;
    const auto ofBatch = [&](const Matrix& matrix) {
      const Out* const data = static_cast<const Out*>(matrix.data);
      __builtin_assume(__isGlobal(data));
      return data + work.batch * matrix.batchStride + matrix.offset;
    };
    return {.operands = operands,
            .c = ofBatch(operands.c),
            .d = const_cast<Out*>(ofBatch(operands.d)),
            .ldd = operands.d.ld,
            .batch = work.batch,
            .alpha = static_cast<float>(operands.alpha.value),
            .beta = static_cast<float>(operands.beta.value)};
  }

  __device__ void finish() const {}

  const GemmArgs& args;
  const tma::TensorMaps& maps;
  int firstRow;  // as the instruction sees it
  Chunks<kConfig> chunks;
};

template <Config kConfig>
class TileShortcut : public ShortcutBase<kConfig> {
 public:
  using ShortcutBase<kConfig>::ShortcutBase;

  __device__ void prepare(const Work& work) {
    alpha_ = static_cast<Accumulator<kConfig.input>>(this->args.operands.alpha.value);
    store_.prepare(this->args, cornerOf<kConfig>(work, this->firstRow), this->chunks.layout());
  }

  __device__ __forceinline__ void store(Accumulators<kConfig>& acc, const Work&) {
    // Otherwise every address is worked out before the main loop, and crowds it.
    this->chunks.pinThread();
    store_.store(this->args, this->maps, acc, this->chunks, alpha_);
  }

  __device__ void finish() const { this->chunks.finishStores(); }

 private:
  PreparedStore<kConfig> store_;
  Accumulator<kConfig.input> alpha_ = 0;
};

template <Config kConfig, bool kAdds>
class SwappedShortcut : public ShortcutBase<kConfig> {
 public:
  using ShortcutBase<kConfig>::ShortcutBase;

  __device__ __forceinline__ void prepare(const Work& work) {
    const Operands& operands = this->args.operands;
    if constexpr (isFp8(kConfig.input)) {
      scales_[0] = scaleAt(operands.scaleA, 0);
      scales_[1] = scaleAt(operands.scaleB, 0);
    }
    const AccumulatorLayout layout = this->chunks.layout();
    store_.prepare(this->outputOf(work),
                   regionOfWarp<kConfig>(this->args.problem, work, this->firstRow, layout), layout);
  }

  __device__ __forceinline__ void store(Accumulators<kConfig>& acc, const Work&) {
    this->chunks.pinThread();
    if constexpr (isFp8(kConfig.input)) {
      const float scale = __fmul_rn(scales_[0], scales_[1]);
      forEachSwappedSum<kConfig>(acc, [&](float& sum, int, int) { sum = __fmul_rn(sum, scale); });
    }
    store_.store(this->args.operands, acc, this->chunks);
  }

 private:
  SwappedStore<kConfig, typename ShortcutBase<kConfig>::Out, kAdds> store_;
  float scales_[2]{};
};

// A slice's sums go to its slot in scratch as they are.
template <Config kConfig>
class PartialShortcut : public ShortcutBase<kConfig> {
 public:
  using ShortcutBase<kConfig>::ShortcutBase;

  __device__ void prepare(const Work& work) {
    corner_ = cornerOf<kConfig>({.batch = work.slot}, this->firstRow);
  }

  __device__ __forceinline__ void store(Accumulators<kConfig>& acc, const Work&) {
    this->chunks.pinThread();
    constexpr float kNoBias = Fragment<kConfig>::kNoBias;
    sendWide(Fragment<kConfig>{this->args, acc, corner_, this->chunks.layout()}, this->chunks,
             this->maps, 1.0F, [](int) {
               return Pack<float, 2>{kNoBias, kNoBias};
             });
  }

  __device__ void finish() const { this->chunks.finishStores(); }

 private:
  ptx::Corner corner_{};
};

template <Config kConfig>
class ClusterShortcut : public ShortcutBase<kConfig> {
 public:
  using ShortcutBase<kConfig>::ShortcutBase;

  __device__ void prepare(const Work& work) {
    store_.prepare(this->args, work, this->outputOf(work), allConsumers(this->chunks));
  }

  __device__ __forceinline__ void store(Accumulators<kConfig>& acc, const Work&) {
    this->chunks.pinThread();
    store_.store(this->args, acc, this->chunks, this->firstRow);
  }

 private:
  PreparedClusterStore<kConfig> store_;
};

template <Config kConfig, Shortcut kShortcut>
using ShortcutOf = std::conditional_t<
    kShortcut == Shortcut::inCluster, ClusterShortcut<kConfig>,
    std::conditional_t<
        kShortcut == Shortcut::partial, PartialShortcut<kConfig>,
        std::conditional_t<kConfig.swapped, SwappedShortcut<kConfig, kShortcut == Shortcut::adding>,
                           TileShortcut<kConfig>>>>;

}  // namespace switchblas::wgmma
