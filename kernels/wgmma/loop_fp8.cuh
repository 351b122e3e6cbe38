// The main loop for FP8 with promotion. Tensor cores keep only about 13 bits of an FP8 sum, so each
// step starts from zero, and joins the accumulators by FP32 adds. Block scales come in there.
#pragma once

#include "kernels/wgmma/block_scales.cuh"
#include "kernels/wgmma/stage_reader.cuh"

namespace switchblas::wgmma {

// The type of an instruction whose operands have changed places.
constexpr DataType exchanged(DataType input) {
  if (input == DataType::e4m3E5m2) return DataType::e5m2E4m3;
  return input == DataType::e5m2E4m3 ? DataType::e4m3E5m2 : input;
}

// Only block scales need `columnsAreVector`.
template <Config kConfig>
__device__ void fp8Loop(StageReader<kConfig>& reader, Accumulators<kConfig>& acc, int steps,
                        bool columnsAreVector = false) {
  using Form = ptx::KMajorForm<kConfig.swapped ? exchanged(kConfig.input) : kConfig.input>;
  constexpr int kBlocks = kConfig.blocksPerConsumer();
  constexpr int kCount = kConfig.width() / 2;
#pragma unroll
  for (int i = 0; i < kBlocks * kCount; ++i) acc[i % kBlocks][i / kBlocks] = 0;
#pragma unroll 1
  for (int step = 0; step < steps; ++step) {
    const auto place = reader.take();
    const uint64_t a = reader.descriptorOfA(place);
    const uint64_t b = reader.awaitB(place);
#pragma unroll
    for (int block = 0; block < kBlocks; ++block) {
      float stepAcc[kCount];
      const auto multiply = [&] {
        reader.runInTurn(stepAcc, [&] {
#pragma unroll
          for (int i = 0; i < kInstructionsPerStep; ++i) {
            ptx::Wgmma<kConfig.width()>::template run<Form>(stepAcc, sliceOfA<kConfig>(a, block, i),
                                                            sliceOfB<kConfig>(b, i), i > 0);
          }
        });
      };
      const auto release = [&] {
        if (block < kBlocks - 1) return;
        // All lanes have read the scales before any of them releases the stage.
        if constexpr (kConfig.scalesBlocks()) __syncwarp();
        reader.release(place);
      };
      if constexpr (kConfig.scalesBlocks()) {
        const StepScales<kConfig> scales(reader.shared().scales(place.loaded.stage),
                                         reader.upperRow() + block * kBlockRows, columnsAreVector);
        multiply();
        if (columnsAreVector) {
          scales.addByColumns(acc[block], stepAcc);
          release();
        } else {
          release();
          scales.addInSquare(acc[block], stepAcc);
        }
      } else {
        multiply();
        release();
#pragma unroll
        for (int i = 0; i < kCount; ++i) acc[block][i] += stepAcc[i];
      }
      ptx::pinRegisters(acc[block]);
    }
  }
}

}  // namespace switchblas::wgmma
