// The main loop to read first. wgmma takes both operands from shared memory, and keeps the
// accumulators through all of k. It serves bf16, f16, INT8, fast FP8, and TF32 with a k-major A.
#pragma once

#include "kernels/wgmma/stage_reader.cuh"

namespace switchblas::wgmma {

// `issue(place, adds)` starts a step's instructions, and `issued` is called after the last step's.
template <Config kConfig, class Acc, class Issued, class Issue>
__device__ void overlapSteps(StageReader<kConfig>& reader, Acc& acc, int steps, Issued issued,
                             Issue issue) {
  // A thin tile's instructions are so short that those of the loop itself show.
  constexpr int kUnrolled = kConfig.blocksPerConsumer() * kConfig.width() <= 64 ? 2 : 1;
  typename StageReader<kConfig>::Place previous;
#pragma unroll kUnrolled
  for (int step = 0; step < steps; ++step) {
    const auto place = reader.take();
    issue(place, step > 0);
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

// Starts the instructions for 64 rows and one slice of k.
template <Config kConfig, class Form, class Acc, int kCount>
__device__ void multiplySlice(Acc (&acc)[kCount], uint64_t a, uint64_t b, bool adds) {
  if constexpr (kConfig.halvesWidth()) {
    static_assert(kConfig.b().kMajor && kCount % 8 == 0);
    auto& [left, right] = reinterpret_cast<Acc(&)[2][kCount / 2]>(acc);
    ptx::Wgmma<kCount>::template run<Form>(left, a, b, adds);
    ptx::Wgmma<kCount>::template run<Form>(right, a, ptx::advanceDescriptor(b, kCount * kLineBytes),
                                           adds);
  } else {
    ptx::Wgmma<2 * kCount>::template run<Form>(acc, a, b, adds);
  }
}

// `acc` may be narrower than the tile.
template <Config kConfig, class Acc, int kBlocks, int kCount, class Issued>
__device__ void plainLoop(StageReader<kConfig>& reader, Acc (&acc)[kBlocks][kCount], int steps,
                          Issued issued) {
  using Form =
      std::conditional_t<sizeOf(kConfig.input) == 2,
                         ptx::AnyMajorForm<kConfig.input, kConfig.a().kMajor, kConfig.b().kMajor>,
                         ptx::KMajorForm<kConfig.input>>;
  overlapSteps(reader, acc, steps, issued, [&](auto place, bool adds) {
    const uint64_t b = reader.awaitB(place);
    const uint64_t a = reader.descriptorOfA(place);
    ptx::beginWgmmas();
#pragma unroll
    for (int i = 0; i < kInstructionsPerStep; ++i) {
#pragma unroll
      for (int block = 0; block < kBlocks; ++block) {
        multiplySlice<kConfig, Form>(acc[block], sliceOfA<kConfig>(a, block, i),
                                     sliceOfB<kConfig>(b, i), i > 0 || adds);
      }
    }
  });
}

}  // namespace switchblas::wgmma
