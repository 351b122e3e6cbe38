// The main loops for FP8 with promotion. Tensor cores keep only about 13 bits of an FP8 sum, so
// each step starts from zero, and joins the accumulators by FP32 adds. Block scales come in there.
// Both loops add the steps in order, and so give the same bits.
#pragma once

#include "kernels/wgmma/block_scales.cuh"
#include "kernels/wgmma/stage_reader.cuh"

namespace switchblas::wgmma {

// The type of an instruction whose operands have changed places.
constexpr DataType exchanged(DataType input) {
  if (input == DataType::e4m3E5m2) return DataType::e5m2E4m3;
  return input == DataType::e5m2E4m3 ? DataType::e4m3E5m2 : input;
}

// One step of k, from its stage to the accumulators. A `block` is one of 64 rows.
template <Config kConfig>
class Fp8Step {
 public:
  using Sums = float[kConfig.width() / 2];

  // Waits until the next stage has landed.
  __device__ explicit Fp8Step(StageReader<kConfig>& reader)
      : place_(reader.take()), a_(reader.descriptorOfA(place_)), b_(reader.awaitB(place_)) {}

  __device__ void issue(Sums& sums, int block) const {
    using Form = ptx::KMajorForm<kConfig.swapped ? exchanged(kConfig.input) : kConfig.input>;
#pragma unroll
    for (int i = 0; i < kInstructionsPerStep; ++i) {
      ptx::Wgmma<kConfig.width()>::template run<Form>(sums, sliceOfA<kConfig>(a_, block, i),
                                                      sliceOfB<kConfig>(b_, i), i > 0);
    }
  }

  // Adds the sums once `complete` has waited for them. The last block releases the stage.
  template <class Complete>
  __device__ void join(StageReader<kConfig>& reader, Accumulators<kConfig>& acc, Sums& sums,
                       int block, bool columnsAreVector, Complete complete) const {
    if constexpr (kConfig.scalesBlocks()) {
      const StepScales<kConfig> scales(reader.shared().scales(place_.loaded.stage),
                                       reader.upperRow() + block * kBlockRows, columnsAreVector);
      complete();
      columnsAreVector ? scales.addByColumns(acc[block], sums)
                       : scales.addInSquare(acc[block], sums);
    } else {
      complete();
#pragma unroll
      for (int i = 0; i < kConfig.width() / 2; ++i) acc[block][i] += sums[i];
    }
    ptx::pinRegisters(acc[block]);
    if (block < kConfig.blocksPerConsumer() - 1) return;
    // All lanes have read the scales before any of them releases the stage.
    if constexpr (kConfig.scalesBlocks()) __syncwarp();
    reader.release(place_);
  }

 private:
  typename StageReader<kConfig>::Place place_;
  uint64_t a_;
  uint64_t b_;
};

// Each of kSteps steps is added while the next one multiplies, into a second set of sums. A run
// ends with nothing in flight, since ptxas serialises a loop that carries such a wgmma around.
template <int kSteps, Config kConfig>
__device__ void overlapFp8Steps(StageReader<kConfig>& reader, Accumulators<kConfig>& acc,
                                bool columnsAreVector) {
  typename Fp8Step<kConfig>::Sums sums[2];
  const auto start = [&](int index) {
    const Fp8Step<kConfig> step(reader);
    ptx::pinRegisters(sums[index % 2]);
    ptx::beginWgmmas();
    step.issue(sums[index % 2], 0);
    ptx::commitWgmmas();
    return step;
  };
  Fp8Step<kConfig> next = start(0);
#pragma unroll
  for (int index = 0; index < kSteps; ++index) {
    const bool isLast = index == kSteps - 1;
    const Fp8Step<kConfig> step = next;
    if (!isLast) next = start(index + 1);
    step.join(reader, acc, sums[index % 2], 0, columnsAreVector, [&] {
      isLast ? ptx::awaitWgmmas<0>() : ptx::awaitWgmmas<1>();
      ptx::pinRegisters(sums[index % 2]);
      ptx::jitter();
    });
  }
}

// With one set of sums, another consumer multiplies while this one adds. The wait for the next
// stage hides behind this one's own instructions.
template <Config kConfig>
__device__ void alternateFp8Steps(StageReader<kConfig>& reader, Accumulators<kConfig>& acc,
                                  int steps, bool columnsAreVector) {
  constexpr int kBlocks = kConfig.blocksPerConsumer();
  Fp8Step<kConfig> next(reader);
#pragma unroll 1
  for (; steps > 0; --steps) {
    const Fp8Step<kConfig> step = next;
#pragma unroll
    for (int block = 0; block < kBlocks; ++block) {
      typename Fp8Step<kConfig>::Sums sums;
      const auto takeNext = [&] {
        if (block == kBlocks - 1 && steps > 1) next = Fp8Step<kConfig>(reader);
      };
      step.join(reader, acc, sums, block, columnsAreVector, [&] {
        reader.runInTurn(
            sums, [&] { step.issue(sums, block); }, takeNext);
      });
    }
  }
}

// Only block scales need `columnsAreVector`.
template <Config kConfig>
__device__ void fp8Loop(StageReader<kConfig>& reader, Accumulators<kConfig>& acc, int steps,
                        bool columnsAreVector = false) {
  constexpr int kBlocks = kConfig.blocksPerConsumer();
#pragma unroll
  for (int i = 0; i < kBlocks * kConfig.width() / 2; ++i) acc[i % kBlocks][i / kBlocks] = 0;
  if constexpr (kConfig.overlapsFp8Steps()) {
    constexpr int kRun = 4;  // 8 gain under 2% more, for twice the code
#pragma unroll 1
    for (; steps >= kRun; steps -= kRun) overlapFp8Steps<kRun>(reader, acc, columnsAreVector);
#pragma unroll 1
    for (; steps > 0; --steps) overlapFp8Steps<1>(reader, acc, columnsAreVector);
  } else {
    alternateFp8Steps(reader, acc, steps, columnsAreVector);
  }
}

}  // namespace switchblas::wgmma
