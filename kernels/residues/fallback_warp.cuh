// One warp's part of a tile of fallback.cuh. It multiplies as a warp of the dmma family does, and
// stores only the elements that were left to it.
#pragma once

#include "kernels/dmma/warp.cuh"
#include "kernels/residues/result.cuh"

namespace switchblas::residues {

constexpr dmma::Config kFallback{
    .layout = Layout::tn, .m = kFallbackSide, .n = kFallbackSide, .warpsAcross = 4};

class FallbackWarp : public dmma::Warp<kFallback> {
 public:
  using Warp::Warp;

  // `work` counts real lines. A thread holds two neighbours of A, by two of B that are 8 apart.
  template <int kParts>
  __device__ void storeRefused(const ResidueStep& step, const Work& work, bool storesAll) const {
    const auto lane = static_cast<int>(threadIdx.x % kWarpSize);
    const int top = work.row + firstRow() + lane % 4 * 2;
    const int left = work.column + firstColumn() + lane / 4;
    const Result<kParts> result(step, work.batch);
    if constexpr (kParts == 1) {
      const bool isInside = work.row + kFallback.m <= step.lines[0].count &&
                            work.column + kFallback.n <= step.lines[1].count;
      if (storesAll && isInside && result.output().isPlain() &&
          result.output().template movesPacksOf<2>()) {
        return storePlain(result.output(), top, left);
      }
    }
    const auto storeColumn = [&](int column, auto rowOf, auto sumOf) {
      constexpr int kGroup = 8 / kParts;
#pragma unroll
      for (int first = 0; first < 2 * kDown / kParts; first += kGroup) {
        // Loads go first, since the compiler cannot move them past the stores.
        unsigned wanted = 0;
        typename Result<kParts>::Value old[kGroup] = {};
#pragma unroll
        for (int i = 0; i < kGroup; ++i) {
          const int row = rowOf(first + i);
          if (row < step.lines[0].count && column < step.lines[1].count &&
              (storesAll || step.maskAt(work.batch, row, column).has(row, column))) {
            wanted |= 1U << i;
            old[i] = result.loadC(row, column);
          }
        }
#pragma unroll
        for (int i = 0; i < kGroup; ++i) {
          double sum[kParts];
          sumOf(first + i, sum);
          if ((wanted >> i & 1) != 0) result.store(rowOf(first + i), column, sum, old[i]);
        }
      }
    };
#pragma unroll
    for (int across = 0; across < kAcross; ++across) {
      if constexpr (kParts == 1) {
#pragma unroll
        for (int half = 0; half < 2; ++half) {
          storeColumn(
              left + 16 * across + 8 * half, [&](int i) { return top + i / 2 * 8 + i % 2; },
              [&](int i, double(&sum)[1]) { sum[0] = sums()[across][i / 2][2 * half + i % 2]; });
        }
      } else {
        // Lanes 4 apart hold the two parts of B's line. Each finishes one of their two columns.
        const bool isImaginary = left % 2 != 0;
        storeColumn(
            (left + 16 * across + (isImaginary ? 8 : 0)) / 2,
            [&](int i) { return top / 2 + 4 * i; },
            [&](int i, double(&sum)[2]) { join(sums()[across][i], isImaginary, step, sum); });
      }
    }
  }

 private:
  __device__ void storePlain(const Output<double>& output, int top, int left) const {
#pragma unroll
    for (int i = 0; i < 2 * kAcross * kDown; ++i) {
      const int nth = i / kDown;
      const double* const pair = sums()[nth / 2][i % kDown] + (nth % 2 == 0 ? 0 : 2);
      storePack(output.d + (top + i % kDown * 8) + (left + 8 * nth) * output.ldd,
                output.scaled(Pack<double, 2>{pair[0], pair[1]}));
    }
  }

  // The four sums of a complex element meet last, so that swapping A and B changes no bit.
  __device__ static void join(const double (&acc)[4], bool isImaginary, const ResidueStep& step,
                              double (&sum)[2]) {
    double byReal[2];
    double byImaginary[2];
#pragma unroll
    for (int partOfA = 0; partOfA < 2; ++partOfA) {
      const double own = isImaginary ? acc[2 + partOfA] : acc[partOfA];
      const double others =
          __shfl_xor_sync(kFullWarp, isImaginary ? acc[partOfA] : acc[2 + partOfA], 4);
      byReal[partOfA] = isImaginary ? others : own;
      byImaginary[partOfA] = isImaginary ? own : others;
    }
    const double signOfA = step.lines[0].conjugated ? -1 : 1;
    const double signOfB = step.lines[1].conjugated ? -1 : 1;
    sum[0] = byReal[0] - signOfA * signOfB * byImaginary[1];
    sum[1] = signOfA * byReal[1] + signOfB * byImaginary[0];
  }
};

}  // namespace switchblas::residues
