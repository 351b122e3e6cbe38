// The main loop for TF32 with an A that is not k-major. wgmma cannot read that from shared memory,
// so each thread loads its fragments of A into registers.
#pragma once

#include "kernels/wgmma/stage_reader.cuh"

namespace switchblas::wgmma {

// The thread's four words of A for the instruction that starts at `k`.
template <OperandTile kTile>
__device__ void loadTf32Fragment(uint32_t (&fragment)[4], const char* a, unsigned row, int k) {
  // Every other lane reads its two columns in the other order, which avoids a bank conflict.
  const unsigned quad = threadIdx.x % 4;
  const bool swaps = quad % 2 != 0;
#pragma unroll
  for (int half = 0; half < 2; ++half) {
    const auto at = [&](unsigned column) {
      const int lineOffset = k * kLineBytes;
      return *reinterpret_cast<const uint32_t*>(a + lineOffset +
                                                tma::floatOffset(kTile, row + 8 * half, column));
    };
    const uint32_t first = at(swaps ? quad + 4 : quad);
    const uint32_t second = at(swaps ? quad : quad + 4);
    fragment[half] = swaps ? second : first;
    fragment[2 + half] = swaps ? first : second;
  }
}

template <Config kConfig>
__device__ void tf32Loop(StageReader<kConfig>& reader, Accumulators<kConfig>& acc, int steps) {
  constexpr int kBlocks = kConfig.blocksPerConsumer();
#pragma unroll 1
  for (int step = 0; step < steps; ++step) {
    const auto place = reader.take();
    uint32_t a[kInstructionsPerStep][kBlocks][4];
    const auto forEachInstruction = [](auto visit) {
#pragma unroll
      for (int i = 0; i < kInstructionsPerStep * kBlocks; ++i) visit(i / kBlocks, i % kBlocks);
    };
    forEachInstruction([&](int i, int block) {
      loadTf32Fragment<kConfig.a()>(
          a[i][block], reader.shared().a(place.loaded.stage) + block * kBlockRows * kLineBytes,
          reader.upperRow(), 8 * i);
    });
    const uint64_t b = reader.awaitB(place);
    ptx::pinRegisters(a);
    reader.runInTurn(acc, [&] {
      forEachInstruction([&](int i, int block) {
        ptx::Wgmma<kConfig.n>::template run<ptx::KMajorForm<DataType::f32>>(
            acc[block], a[i][block], sliceOfB<kConfig>(b, i), i > 0 || step > 0);
      });
    });
    // Those wgmmas took every lane's fragments, so no load from the stage is still pending.
    reader.release(place);
  }
}

}  // namespace switchblas::wgmma
