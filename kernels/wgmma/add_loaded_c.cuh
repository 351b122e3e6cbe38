// Between the main loop and the epilogue of a 16-bit call with beta. The producer has put C in the
// stages behind the tile's last step of k, so it arrived while the tile was multiplied.
#pragma once

#include "kernels/tma/tensor_maps.hpp"
#include "kernels/wgmma/stage_reader.cuh"

namespace switchblas::wgmma {

// Rounds as Output::finished() does, so that both give the same bits.
template <Config kConfig>
__device__ void addLoadedC(StageReader<kConfig>& reader, Accumulators<kConfig>& acc,
                           tma::LoadedC scalars) {
  using Pair = Pack<Element<kConfig.input>, 2>;
  constexpr int kColumns = kConfig.stage().columnsOfC(kConfig.boxColumnsOfC());
  unsigned thread = threadIdx.x % kGroupThreads;
  // Otherwise the address is worked out before the main loop, and crowds it.
  ptx::pinRegisters(thread);
  const unsigned line = tma::swizzled(thread % 8, thread / kWarpSize * 32 + thread / 8 % 2 * 16) +
                        reader.firstRow() / kBlockRows * kColumns * kLineBytes;
#pragma unroll
  for (int first = 0; first < kConfig.n; first += kColumns) {
    const auto place = reader.take();
    const uint32_t source = ptx::sharedAddress(reader.shared().a(place.loaded.stage)) + line;
#pragma unroll
    for (int block = 0; block < kConfig.blocksPerConsumer(); ++block) {
#pragma unroll
      for (int column = 0; column < kColumns; column += 8) {
        if (first + column >= kConfig.n) break;
        uint32_t halves[2];
        ptx::loadTransposed(source + (block * kColumns + column) * kLineBytes, halves);
#pragma unroll
        for (int i = 0; i < 4; ++i) {
          const auto old =
              static_cast<float>(reinterpret_cast<const Pair&>(halves[i / 2]).at[i % 2]);
          float& value = acc[block][(first + column) / 2 + i];
          value = fmaf(scalars.beta, old, __fmul_rn(scalars.alpha, value));
        }
      }
    }
    // The loads must have finished before TMA may overwrite the stage.
    ptx::publishSharedStores();
    __syncwarp();
    reader.release(place);
  }
}

}  // namespace switchblas::wgmma
