// The main loop to read first. wgmma takes both operands from shared memory, and keeps the
// accumulators through all of k. It serves bf16, f16, INT8, fast FP8, and TF32 with a k-major A.
#pragma once

#include "kernels/wgmma/stage_reader.cuh"

namespace switchblas::wgmma {

// `acc` may be narrower than the tile. `issued` is called once the last instruction has started.
template <Config kConfig, class Acc, int kBlocks, int kCount, class Issued>
__device__ void plainLoop(StageReader<kConfig>& reader, Acc (&acc)[kBlocks][kCount], int steps,
                          Issued issued) {
  using Form =
      std::conditional_t<sizeOf(kConfig.input) == 2,
                         ptx::AnyMajorForm<kConfig.input, kConfig.a().kMajor, kConfig.b().kMajor>,
                         ptx::KMajorForm<kConfig.input>>;
  typename StageReader<kConfig>::Place previous;
#pragma unroll 1
  for (int step = 0; step < steps; ++step) {
    const auto place = reader.take();
    const uint64_t b = reader.awaitB(place);
    const uint64_t a = reader.descriptorOfA(place);
    ptx::beginWgmmas();
#pragma unroll
    for (int i = 0; i < kInstructionsPerStep; ++i) {
#pragma unroll
      for (int block = 0; block < kBlocks; ++block) {
        ptx::Wgmma<2 * kCount>::template run<Form>(acc[block], sliceOfA<kConfig>(a, block, i),
                                                   sliceOfB<kConfig>(b, i), i > 0 || step > 0);
      }
    }
    ptx::commitWgmmas();
    // This step stays in flight. The one before it has finished reading its stage.
    ptx::awaitWgmmas<1>();
    if (step > 0) reader.release(previous);
    previous = place;
  }
  issued();
  ptx::awaitWgmmas<0>();
  ptx::pinRegisters(acc);
  reader.release(previous);
}

}  // namespace switchblas::wgmma
