// The main loop for FP8 with promotion. Tensor cores keep only about 13 bits of an FP8 sum, so each
// step starts from zero, and joins the accumulators by FP32 adds. Block scales come in there.
#pragma once

#include "kernels/wgmma/block_scales.cuh"
#include "kernels/wgmma/stage_reader.cuh"

namespace switchblas::wgmma {

// Only block scales need `scalesOfAAreVector`.
template <Config kConfig>
__device__ void fp8Loop(StageReader<kConfig>& reader, Accumulators<kConfig>& acc, int steps,
                        bool scalesOfAAreVector = false) {
  constexpr int kBlocks = kConfig.blocksPerConsumer();
#pragma unroll
  for (int i = 0; i < kBlocks * kConfig.n / 2; ++i) acc[i % kBlocks][i / kBlocks] = 0;
#pragma unroll 1
  for (int step = 0; step < steps; ++step) {
    const auto place = reader.take();
    const uint64_t a = reader.descriptorOfA(place);
    const uint64_t b = reader.awaitB(place);
#pragma unroll
    for (int block = 0; block < kBlocks; ++block) {
      float stepAcc[kConfig.n / 2];
      reader.runInTurn(stepAcc, [&] {
#pragma unroll
        for (int i = 0; i < kInstructionsPerStep; ++i) {
          ptx::Wgmma<kConfig.n>::template run<ptx::KMajorForm<kConfig.input>>(
              stepAcc, sliceOfA<kConfig>(a, block, i), sliceOfB<kConfig>(b, i), i > 0);
        }
      });
      if constexpr (kConfig.scalesBlocks()) {
        addScaled<kConfig>(acc[block], stepAcc, reader.shared().scales(place.loaded.stage),
                           reader.upperRow() + block * kBlockRows, scalesOfAAreVector);
        // All lanes have read the scales before any of them releases the stage.
        __syncwarp();
      }
      if (block == kBlocks - 1) reader.release(place);
      if constexpr (!kConfig.scalesBlocks()) {
#pragma unroll
        for (int i = 0; i < kConfig.n / 2; ++i) acc[block][i] += stepAcc[i];
      }
      ptx::pinRegisters(acc[block]);
    }
  }
}

}  // namespace switchblas::wgmma
