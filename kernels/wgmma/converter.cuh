// The converter: a warpgroup that rewrites each loaded f32 tile of B as wgmma needs it, k-major,
// and either whole (for TF32) or as three bf16 parts.
#pragma once

#include "kernels/parts/bf16_split.cuh"
#include "kernels/wgmma/pipeline.cuh"

namespace switchblas::wgmma {

// N floats along k of one row of an operand's tile; `k` is a multiple of N.
template <OperandTile kTile, int N>
__device__ Pack<float, N> loadAlongK(const char* tile, unsigned row, unsigned k) {
  constexpr int kRun = kTile.kMajor ? std::min(N, 4) : 1;
  Pack<float, N> values;
#pragma unroll
  for (int i = 0; i < N; i += kRun) {
    const auto* run = reinterpret_cast<const float*>(tile + floatOffset(kTile, row, k + i));
    storePack(values.at + i, loadPack<kRun>(run));
  }
  return values;
}

// Calls `convert(row, k, values)` for this thread's runs of N along k. Lanes take neighbouring
// rows, which avoids bank conflicts in both major orders.
template <Config kConfig, int N, class Convert>
__device__ void forEachRunOfB(const char* tile, Convert convert) {
  constexpr int kRuns = kConfig.n * kConfig.k() / N;
  constexpr int kRounds = ceilDiv(kRuns, kGroupThreads);
  // Loads go first, since the compiler cannot move them past the stores.
  constexpr int kInFlight = std::gcd(kRounds, 32 / N);
  const unsigned thread = threadIdx.x % kGroupThreads;
#pragma unroll
  for (int first = 0; first < kRounds; first += kInFlight) {
    Pack<float, N> values[kInFlight];
    const auto forEachInFlight = [&](auto visit) {
#pragma unroll
      for (int i = 0; i < kInFlight; ++i) {
        const unsigned run = (first + i) * kGroupThreads + thread;
        if (run < kRuns) visit(values[i], run % kConfig.n, run / kConfig.n * N);
      }
    };
    forEachInFlight([&](auto& run, unsigned row, unsigned k) {
      run = loadAlongK<kConfig.b(), N>(tile, row, k);
    });
    forEachInFlight([&](auto& run, unsigned row, unsigned k) { convert(row, k, run); });
  }
}

template <Config kConfig>
__device__ void transposeB(const char* loaded, char* converted) {
  forEachRunOfB<kConfig, 4>(loaded, [&](unsigned row, unsigned k, const Pack<float, 4>& values) {
    storePack(reinterpret_cast<float*>(converted + swizzled(row, k * 4)), values);
  });
}

// Writes the hi, mid and lo parts one after another. Returns whether this warp's guard tripped.
template <Config kConfig>
__device__ bool splitB(const char* loaded, char* converted) {
  constexpr int kPartWords = kConfig.convertedBytes() / kSplitParts / 4;
  SplitGuard guard;
  forEachRunOfB<kConfig, 8>(loaded, [&](unsigned row, unsigned k, const Pack<float, 8>& values) {
    Pack<uint32_t, 4> hi, mid, lo;
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const SplitPair pair = splitPair(values.at[2 * i], values.at[2 * i + 1], guard);
      hi.at[i] = pair.hi;
      mid.at[i] = pair.mid;
      lo.at[i] = pair.lo;
    }
    auto* target = reinterpret_cast<uint32_t*>(converted + partOffset(row, k * 2));
    storePack(target, hi);
    storePack(target + kPartWords, mid);
    storePack(target + 2 * kPartWords, lo);
  });
  return __any_sync(kFullWarp, guard.tripped());
}

template <Config kConfig>
__device__ void convert(const GemmArgs& args, Shared<kConfig>& shared) {
  const unsigned lane = threadIdx.x % kWarpSize;
  const unsigned warp = threadIdx.x / kWarpSize % kGroupWarps;
  Cursor<kConfig.stages()> source;
  Cursor<kConfig.convertedStages()> target;
  for (WorkWalk<kConfig> walk{args.schedule}; walk.more(); walk.next()) {
#pragma unroll 1
    for (int steps = walk.work().steps; steps > 0; --steps, source.next(), target.next()) {
      shared.conversions.awaitEmpty(target);
      shared.loads.awaitFull(source);
      if constexpr (kConfig.splits()) {
        const bool tripped =
            splitB<kConfig>(shared.b(source.stage), shared.converted(target.stage));
        if (lane == 0) shared.tripped[target.stage].at[warp] = tripped;
      } else {
        transposeB<kConfig>(shared.b(source.stage), shared.converted(target.stage));
      }
      ptx::publishSharedStores();
      __syncwarp();
      // Consumers release the loaded stage, and only after this arrival, so it speaks for both.
      if (lane == 0) shared.conversions.full[target.stage].arrive();
    }
  }
}

}  // namespace switchblas::wgmma
