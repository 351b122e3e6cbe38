// The first half of storeByTma() and Fp8Epilogue: alpha, C, bias and the activation are applied to
// the accumulators where they are, in registers.
#pragma once

#include "kernels/wgmma/chunks.cuh"
#include "kernels/wgmma/fragment.cuh"

namespace switchblas::wgmma {

// Calls `use<Out>()` with the element type of C.
template <DataType kInput, class Use>
__device__ void withOutputType(DataType output, Use use) {
  if constexpr (isFp8(kInput)) {
    if (output == DataType::bf16) return use.template operator()<Element<DataType::bf16>>();
    if (output == DataType::f16) return use.template operator()<Element<DataType::f16>>();
  } else if constexpr (sizeOf(kInput) == 2) {
    if (output == kInput) return use.template operator()<Element<kInput>>();
  }
  use.template operator()<Accumulator<kInput>>();
}

// Puts the bias of the tile's columns in a chunk, where every thread can read it.
template <Config kConfig>
__device__ const float* stageColumnBias(const GemmArgs& args, Chunks<kConfig>& chunks,
                                        ptx::Corner corner) {
  const Bias& bias = args.operands.bias;
  const int lastColumn = static_cast<int>(args.problem.n - 1);
  // The tile before may still be on its way out of the buffers.
  chunks.template awaitStores<0>();
#pragma unroll 1
  for (int i = static_cast<int>(chunks.thread()); i < kConfig.n; i += kGroupThreads) {
    reinterpret_cast<float*>(chunks.buffer())[i] =
        biasAt<float>(bias, corner.batch * bias.batchStride + min(corner.column + i, lastColumn));
  }
  return reinterpret_cast<const float*>(chunks.seal());
}

// Takes the steps of Output::finished() in its order, so that both give the same bits.
template <Config kConfig>
__device__ void finishInRegisters(const Fragment<kConfig>& fragment, Chunks<kConfig>& chunks,
                                  float alpha, bool readsC) {
  const GemmArgs& args = fragment.args;
  const Operands& operands = args.operands;
  fragment.forEach([&](float& value, int, int) { value = __fmul_rn(value, alpha); });
  if (readsC) {
    withOutputType<kConfig.input>(args.problem.output, [&]<class Out>() {
      fragment.template addC<Out>(valueOf<float>(operands.beta, operands.scalarType));
    });
  }
  if (operands.bias.data != nullptr) {
    operands.bias.perColumn ? fragment.addColumnBias(stageColumnBias(args, chunks, fragment.corner))
                            : fragment.addRowBias();
  }
  if (operands.activation == Activation::relu) fragment.template activateAll<Activation::relu>();
  if (operands.activation == Activation::gelu) fragment.template activateAll<Activation::gelu>();
}

}  // namespace switchblas::wgmma
