// The main loops over packed tiles.
#pragma once

#include "kernels/f16_pair/share.cuh"
#include "kernels/wgmma/loop_plain.cuh"

namespace switchblas::f16_pair {

using wgmma::Config;

// The descriptors of one step. An instruction takes two units of each tile.
template <Config kConfig>
class Units {
 public:
  __device__ Units(const wgmma::StageReader<kConfig>& reader, unsigned stage)
      : a_(describe(reader.shared().a(stage) + reader.firstRow() * kPackedStepBytes)),
        b_(describe(reader.shared().b(stage))) {}

  __device__ void multiply(Sums<kConfig>& sums, int ofA, int ofB, int apart, bool adds) const {
    const auto halves = [&](uint64_t tile, int unit) {
      return ptx::withHalvesAt(tile, unit * kUnitBytes, (unit + apart) * kUnitBytes);
    };
    ptx::Wgmma<kConfig.n>::template run<ptx::AnyMajorForm<DataType::f16, true, true>>(
        sums, halves(a_, ofA), halves(b_, ofB), adds);
  }

 private:
  __device__ static uint64_t describe(const char* tile) {
    return ptx::unswizzledDescriptor(ptx::sharedAddress(tile),
                                     uint64_t{kUnitSide} * kPackedStepBytes);
  }

  uint64_t a_;
  uint64_t b_;
};

// Tensor cores truncate as they add, so hi x hi starts from zero at each step, and joins `sums` by
// a rounded add. hi x lo and lo x hi are small enough to stay on them for all of k. A's step is hi
// then lo, and B's lo then hi, so one instruction has both of the same k. It adds them in no order,
// which keeps X times its own transpose symmetric.
template <Config kConfig>
__device__ void pairLoop(wgmma::StageReader<kConfig>& reader, Sums<kConfig>& sums,
                         Sums<kConfig>& crossSums, int steps) {
  constexpr int kUnitsPerPart = kConfig.k() / kUnitSide;
#pragma unroll
  for (int i = 0; i < kConfig.n / 2; ++i) sums[i] = crossSums[i] = 0;
#pragma unroll 1
  for (int step = 0; step < steps; ++step) {
    const auto place = reader.take();
    const Units<kConfig> units(reader, place.loaded.stage);
    Sums<kConfig> ofStep;
    reader.runInTurn(ofStep, [&] {
#pragma unroll
      for (int i = 0; i < kUnitsPerPart; ++i) units.multiply(crossSums, i, i, kUnitsPerPart, true);
#pragma unroll
      for (int i = 0; i < kUnitsPerPart; i += 2)
        units.multiply(ofStep, i, kUnitsPerPart + i, 1, i > 0);
    });
    ptx::pinRegisters(crossSums);
    reader.release(place);
#pragma unroll
    for (int i = 0; i < kConfig.n / 2; ++i) sums[i] += ofStep[i];
    ptx::pinRegisters(sums);
  }
}

// One part stays on the tensor cores for all of k, as TF32 does.
template <Config kConfig>
__device__ void scaledLoop(wgmma::StageReader<kConfig>& reader, Sums<kConfig>& sums, int steps) {
  wgmma::overlapSteps(
      reader, sums, steps, [] {},
      [&](auto place, bool adds) {
        const Units<kConfig> units(reader, place.loaded.stage);
        ptx::beginWgmmas();
#pragma unroll
        for (int i = 0; i < kConfig.k() / kUnitSide; i += 2)
          units.multiply(sums, i, i, 1, i > 0 || adds);
      });
}

}  // namespace switchblas::f16_pair
