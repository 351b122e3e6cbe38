// The epilogue's usual way to store. Threads write finished elements of D to a chunk, and TMA takes
// it from there while they go on: to the next chunk, and then to the next tile's main loop.
#pragma once

#include "kernels/tma/tensor_maps.hpp"
#include "kernels/wgmma/finish.cuh"

namespace switchblas::wgmma {

// Seals the chunk just written, and starts its stores.
template <int kElementBytes, Config kConfig>
__device__ void sendChunk(Chunks<kConfig>& chunks, const tma::TensorMaps& maps, ptx::Corner corner,
                          int block, int firstColumn) {
  constexpr int kColumns = kConfig.chunkColumns(kElementBytes);
  constexpr int kBoxColumns = kConfig.storeBoxColumns(kElementBytes);
  constexpr int kStripRows = kLineBytes / kElementBytes;
  // The barrier alone would not show a thread's writes to TMA.
  ptx::publishSharedStores();
  const uint32_t chunk = ptx::sharedAddress(chunks.seal());
  if (chunks.thread() != 0) return;
#pragma unroll
  for (int strip = 0; strip < kBlockRows / kStripRows; ++strip) {
#pragma unroll
    for (int column = 0; column < kColumns; column += kBoxColumns) {
      if (firstColumn + column >= kConfig.n) break;
      ptx::storeBox(maps.d,
                    {corner.row + block * kBlockRows + strip * kStripRows,
                     corner.column + firstColumn + column, corner.batch},
                    chunk + (strip * kColumns + column) * kLineBytes);
    }
  }
  ptx::commitStores();
}

// Stores elements of 4 bytes, each times `factor` and plus its row's part of `biasOf(block)`.
template <Config kConfig, class Acc, class BiasOf>
__device__ void sendWide(const Fragment<kConfig>& fragment, Chunks<kConfig>& chunks,
                         const tma::TensorMaps& maps, Acc factor, BiasOf biasOf) {
#pragma unroll
  for (int block = 0; block < kConfig.blocksPerConsumer(); ++block) {
    const auto bias = biasOf(block);
#pragma unroll
    for (int first = 0; first < kConfig.n; first += kConfig.chunkColumns(4)) {
      chunks.template awaitStores<1>();
      chunks.writeWide(first, [&](int i) {
        return factor * fragment.acc[block][i] + bias.at[AccumulatorLayout::half(i)];
      });
      sendChunk<4>(chunks, maps, fragment.corner, block, first);
    }
  }
}

// The same for 2 bytes. D is column-major, so stmatrix transposes 16 columns at a time.
template <class Out, Config kConfig, class BiasOf>
__device__ void sendNarrow(const Fragment<kConfig>& fragment, Chunks<kConfig>& chunks,
                           const tma::TensorMaps& maps, float factor, BiasOf biasOf) {
  constexpr int kColumns = kConfig.chunkColumns(2);
  const unsigned lane = chunks.thread() % kWarpSize;
  const unsigned line =
      tma::swizzled(lane / 16 * 8 + lane % 8, chunks.thread() / kWarpSize * 32 + lane / 8 % 2 * 16);
#pragma unroll
  for (int block = 0; block < kConfig.blocksPerConsumer(); ++block) {
    const auto bias = biasOf(block);
    const auto pair = [&](int i) {
      return roundPair<Out>(factor * fragment.acc[block][2 * i] + bias.at[i % 2],
                            factor * fragment.acc[block][2 * i + 1] + bias.at[i % 2]);
    };
#pragma unroll
    for (int first = 0; first < kConfig.n; first += kColumns) {
      chunks.template awaitStores<1>();
#pragma unroll
      for (int column = first; column < first + kColumns; column += 16) {
        if (column >= kConfig.n) break;
        const uint32_t target =
            ptx::sharedAddress(chunks.buffer()) + line + (column - first) * kLineBytes;
        const int i = column / 4;
        if (column + 16 <= kConfig.n) {
          ptx::storeTransposed(target, pair(i), pair(i + 1), pair(i + 2), pair(i + 3));
        } else {
          ptx::storeTransposed(target, pair(i), pair(i + 1));
        }
      }
      sendChunk<2>(chunks, maps, fragment.corner, block, first);
    }
  }
}

template <class Out, Config kConfig, class Acc, class BiasOf>
__device__ void sendAs(const Fragment<kConfig>& fragment, Chunks<kConfig>& chunks,
                       const tma::TensorMaps& maps, Acc factor, BiasOf biasOf) {
  if constexpr (sizeof(Out) == 2) {
    sendNarrow<Out>(fragment, chunks, maps, factor, biasOf);
  } else {
    sendWide(fragment, chunks, maps, factor, biasOf);
  }
}

template <Config kConfig, class Acc>
__device__ void storeByTma(const Fragment<kConfig>& fragment, Chunks<kConfig>& chunks,
                           const tma::TensorMaps& maps, Acc alpha, bool readsC) {
  constexpr bool kIsFloat = std::is_same_v<Acc, float>;
  // Alpha or a bias by the row costs nothing on the way out. All else takes a pass of its own: so
  // do both together, which would be rounded once here and twice in the tiles that threads store.
  const Operands& operands = fragment.args.operands;
  const bool takesPass =
      kIsFloat && (readsC || operands.activation != Activation::none ||
                   (operands.bias.data != nullptr && (operands.bias.perColumn || alpha != 1)));
  if constexpr (kIsFloat) {
    if (takesPass) finishInRegisters(fragment, chunks, alpha, readsC);
  }
  withOutputType<kConfig.input>(fragment.args.problem.output, [&]<class Out>() {
    sendAs<Out>(fragment, chunks, maps, takesPass ? Acc{1} : alpha,
                [&](int block) { return fragment.rowBias(block, !takesPass); });
  });
}

}  // namespace switchblas::wgmma
