// The epilogue's short way, for the calls that programs make most: alpha, a bias by the row or FP8
// scales by the tensor, into an aligned D of the usual type. All that it needs is worked out or
// fetched before the main loop, while the consumer waits for its first stage anyway. After the loop
// that would take 700 cycles, which is a sixth of a small call.
#pragma once

#include "kernels/wgmma/shortcut.hpp"
#include "kernels/wgmma/store_by_tma.cuh"

namespace switchblas::wgmma {

// biasAt() in two halves, so that nothing waits for the load until its value is needed.
__device__ inline uint32_t biasBitsAt(const Bias& bias, int64_t index) {
  return bias.type == DataType::f32 ? static_cast<const uint32_t*>(bias.data)[index]
                                    : static_cast<const uint16_t*>(bias.data)[index];
}

__device__ inline float biasOfBits(const Bias& bias, uint32_t bits) {
  if (bias.type == DataType::f16) return __half2float(__ushort_as_half(bits));
  return __uint_as_float(bias.type == DataType::f32 ? bits : bits << 16);
}

template <Config kConfig>
class PreparedStore {
 public:
  // Starts the loads, and waits for none of them.
  __device__ void prepare(const GemmArgs& args, ptx::Corner corner, AccumulatorLayout layout) {
    corner_ = corner;
    ptx::pinRegisters(corner_.row);
    ptx::pinRegisters(corner_.column);
    ptx::pinRegisters(corner_.batch);
    if constexpr (kIsScaled) {
      scales_[0] = scaleAt(args.operands.scaleA, 0);
      scales_[1] = scaleAt(args.operands.scaleB, 0);
    }
    const Bias& bias = args.operands.bias;
    if (!kIsFloat || bias.data == nullptr) return;
    const int upperRow =
        static_cast<int>(corner.row + layout.firstRowOfWarp() + layout.firstRowInWarp());
#pragma unroll
    for (int i = 0; i < 2 * kBlocks; ++i) {
      const int row =
          min(upperRow + i / 2 * kBlockRows + i % 2 * 8, static_cast<int>(args.problem.m - 1));
      biasBits_[i] = biasBitsAt(bias, corner.batch * bias.batchStride + row);
    }
  }

  // Gives the same bits as storeByTma().
  __device__ __forceinline__ void store(const GemmArgs& args, const tma::TensorMaps& maps,
                                        Accumulators<kConfig>& acc, Chunks<kConfig>& chunks,
                                        Accumulator<kConfig.input> alpha) const {
    const Fragment<kConfig> fragment{args, acc, corner_, chunks.layout()};
    if constexpr (kIsScaled) {
      const float scale = __fmul_rn(scales_[0], scales_[1]);
      fragment.forEach([&](float& value, int, int) { value = __fmul_rn(value, scale); });
    }
    sendAs<Element<kConfig.usualOutput()>>(fragment, chunks, maps, alpha, [&](int block) {
      Pack<Acc, 2> values{Fragment<kConfig>::kNoBias, Fragment<kConfig>::kNoBias};
      if constexpr (kIsFloat) {
        const Bias& bias = args.operands.bias;
        if (bias.data != nullptr) {
          values = {biasOfBits(bias, biasBits_[2 * block]),
                    biasOfBits(bias, biasBits_[2 * block + 1])};
        }
      }
      return values;
    });
  }

 private:
  using Acc = Accumulator<kConfig.input>;
  static constexpr int kBlocks = kConfig.blocksPerConsumer();
  static constexpr bool kIsFloat = std::is_same_v<Acc, float>;
  static constexpr bool kIsScaled = isFp8(kConfig.input);

  ptx::Corner corner_{};
  float scales_[2]{};
  uint32_t biasBits_[2 * kBlocks]{};  // of the upper and the lower row in each block
};

}  // namespace switchblas::wgmma
