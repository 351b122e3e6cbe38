// Takes refused sums again, whatever their values: each step of 32 in FP64 (double_step.cuh) or
// TF32 (tf32_step.cuh), and the steps in order by float adds. A few sums are taken one by one and
// many as a tile, with the same instructions on the same values, so the bits are the same.
#pragma once

#include "kernels/f16_pair/loop_pair.cuh"
#include "kernels/f16_pair/tf32_step.cuh"
#include "kernels/wgmma/chunks.cuh"

namespace switchblas::f16_pair {

template <Config kConfig>
using StepRows = std::conditional_t<kHasTwoParts<kConfig>, DoubleRows, Tf32Rows>;

// For a whole warp. Eight steps of the two lines stand in for rows and columns, so the diagonal of
// their product holds the steps' sums.
template <Config kConfig>
__device__ float sumOfOne(const Share& share, int row, int column) {
  using Rows = StepRows<kConfig>;
  constexpr int kRunsInFlight = kConfig.n < 256 ? 4 : 2;
  constexpr int kSweep = kWarpSize * kRunLength;
  constexpr int kPrefetched = 16 * kSweep;
  const Lines rows = share.rows();
  const Lines columns = share.columns();
  const auto lane = static_cast<int>(share.layout.lane());
  float sum = 0;
#pragma unroll 1
  for (int k = share.depths.first; k < share.depths.end; k += kRunsInFlight * kSweep) {
    // The operands have mostly left L2, and each round would wait for DRAM anew.
    if ((k - share.depths.first) % kPrefetched == 0) {
      const int end = min(k + kPrefetched, share.depths.end);
      rows.prefetchLine(row, k + kRunsInFlight * kSweep, end, lane);
      columns.prefetchLine(column, k + kRunsInFlight * kSweep, end, lane);
    }
    Run ofRow[kRunsInFlight];
    Run ofColumn[kRunsInFlight];
#pragma unroll
    for (int i = 0; i < kRunsInFlight; ++i) {
      ofRow[i] = rows.run(row, k + i * kSweep + lane * kRunLength, share.depths.end);
      ofColumn[i] = columns.run(column, k + i * kSweep + lane * kRunLength, share.depths.end);
    }
#pragma unroll
    for (int i = 0; i < kRunsInFlight; ++i) {
      const auto sums = Rows(ofRow[i], {}).times(Rows::asColumn(ofColumn[i]));
#pragma unroll
      for (int step = 0; step < kSweep / kDoubleStep; ++step) {
        sum += __shfl_sync(kFullWarp, sums.at[step % 2], 4 * step + step / 2);
      }
    }
  }
  return sum;
}

template <Config kConfig>
__device__ void redoOneByOne(const Share& share, Mask<kConfig> refusals, Sums<kConfig>& sums) {
  int own = refusals.take();
  while (const unsigned lanes = __ballot_sync(kFullWarp, own >= 0)) {
    const int owner = __ffs(static_cast<int>(lanes)) - 1;
    const float sum = sumOfOne<kConfig>(share, __shfl_sync(kFullWarp, share.rowOf(own), owner),
                                        __shfl_sync(kFullWarp, share.columnOf(own), owner));
    if (share.layout.lane() != owner) continue;
#pragma unroll
    for (int i = 0; i < kConfig.n / 2; ++i) sums[i] = i == own ? sum : sums[i];
    own = refusals.take();
  }
}

// For a whole consumer. Each warp reads its own rows, and they pass the columns to each other
// through the chunks of the epilogue. Rows are loaded a step ahead, and columns a batch of chunks.
template <Config kConfig>
__device__ void redoAsTile(const Share& share, Mask<kConfig> refusals, Sums<kConfig>& sums,
                           wgmma::Chunks<kConfig>& chunks) {
  using Rows = StepRows<kConfig>;
  using Half = Pack<float, kRunLength / 2>;
  constexpr int kStrips = kConfig.n == 128 ? 8 : 4;   // of 8 columns, in a chunk
  constexpr int kChunks = kConfig.n / (8 * kStrips);  // of a step
  // TF32 is through a chunk long before the next could arrive. A wait for one load is a wait for
  // all in flight, so they start in batches, each right after the wait for the one before.
  constexpr int kBatch = kHasTwoParts<kConfig> ? 1 : kConfig.n < 256 ? 3 : 2;
  constexpr int kStripsAtATime = kConfig.n < 256 ? 4 : 2;
  constexpr int kStripsOfWarp = kStrips / wgmma::kGroupWarps;
  static_assert(sizeof(Run) * kStrips * kWarpSize <= kConfig.chunkBytes() && kConfig.n % 32 == 0);
  static_assert(kChunks % kBatch == 0);
  const Lines rows = share.rows();
  const Lines columns = share.columns();
  const auto lane = static_cast<int>(share.layout.lane());
  const auto warp = static_cast<int>(share.layout.thread / kWarpSize);
  int ownColumn = share.column + 8 * kStripsOfWarp * warp + lane / 4;
  Run nextRows[2];
  Run nextColumns[kBatch * kStripsOfWarp];
  const auto fetchRows = [&](int k) {
    nextRows[0] = rows.run(share.rowOf(0), k, share.depths.end);
    nextRows[1] = rows.run(share.rowOf(2), k, share.depths.end);
  };
  const auto fetchColumns = [&](int firstChunk, int k) {
#pragma unroll
    for (int i = 0; i < kBatch * kStripsOfWarp; ++i) {
      const int strip = (firstChunk + i / kStripsOfWarp) * kStrips + i % kStripsOfWarp;
      // Otherwise each column's address is kept through the loop, and they spill.
      ptx::pinRegisters(ownColumn);
      nextColumns[i] = columns.run(ownColumn + 8 * strip, k, share.depths.end);
    }
  };
  const auto placeOf = [&](char* chunk, int strip, int half) {
    return reinterpret_cast<Half*>(chunk) + ((2 * strip + half) * kWarpSize + lane);
  };
  const auto addStrip = [&](const Rows& ownRows, char* chunk, int strip, int firstSum) {
    Run column;
    storePack(column.at, *placeOf(chunk, strip, 0));
    storePack(column.at + kRunLength / 2, *placeOf(chunk, strip, 1));
    const auto ofStep = ownRows.times(column);
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      if (refusals.has(firstSum + i)) sums[firstSum + i] += ofStep.at[i];
    }
  };

  int k = share.depths.first + lane % 4 * kRunLength;
  fetchRows(k);
  fetchColumns(0, k);
#pragma unroll
  for (int i = 0; i < kConfig.n / 2; ++i) sums[i] = refusals.has(i) ? 0 : sums[i];
  // The tile before may still be on its way out of the buffers.
  chunks.template awaitStores<0>();
#pragma unroll 1
  for (int left = share.depths.length(); left > 0; left -= kDoubleStep, k += kDoubleStep) {
    if constexpr (!kHasTwoParts<kConfig>)
      share.prefetchAfter<kConfig.n>(share.depths.end - left, rows, columns);
    const Rows ownRows(nextRows[0], nextRows[1]);
    fetchRows(k + kDoubleStep);
    refusals.pin();
    Run batch[kBatch * kStripsOfWarp];
#pragma unroll
    for (int nth = 0; nth < kChunks; ++nth) {
      const int first = nth * 8 * kStrips;
      const bool startsBatch = nth % kBatch == 0;
      if (startsBatch) {
#pragma unroll
        for (int i = 0; i < kBatch * kStripsOfWarp; ++i) batch[i] = Rows::asColumn(nextColumns[i]);
      }
#pragma unroll
      for (int i = 0; i < 2 * kStripsOfWarp; ++i) {
        const Run& column = batch[nth % kBatch * kStripsOfWarp + i / 2];
        *placeOf(chunks.buffer(), kStripsOfWarp * warp + i / 2, i % 2) =
            loadPack<kRunLength / 2>(column.at + i % 2 * kRunLength / 2);
      }
      const bool isLast = nth + kBatch == kChunks;
      if (startsBatch) fetchColumns(isLast ? 0 : nth + kBatch, isLast ? k + kDoubleStep : k);
      char* const chunk = chunks.seal();
#pragma unroll
      for (int strip = 0; strip < kStrips; strip += kStripsAtATime) {
        if (!__any_sync(kFullWarp, refusals.hasAny(first / 2 + 4 * strip, 4 * kStripsAtATime)))
          continue;
#pragma unroll
        for (int i = strip; i < strip + kStripsAtATime; ++i)
          addStrip(ownRows, chunk, i, first / 2 + 4 * i);
      }
    }
  }
}

}  // namespace switchblas::f16_pair
