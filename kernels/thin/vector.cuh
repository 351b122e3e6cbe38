// A matrix times a vector. A block takes `rows` rows, a power of two, and its threads share their
// k. Short runs join in FP64, and the threads' sums in a fixed order.
#pragma once

#include "kernels/ptx/barrier.cuh"
#include "kernels/ptx/grid.cuh"
#include "kernels/thin/config.hpp"
#include "kernels/thin/lines.cuh"

namespace switchblas::thin {

template <class T, bool kIsWhole>
__device__ Complex<double> shareOfDot(const Lines<T>& a, const Lines<T>& x, int64_t row,
                                      int64_t depth, int first, int stride) {
  Complex<double> total{};
  for (int64_t k = first; k < depth; k += int64_t{stride} * kVectorDepth) {
    Complex<T> ofA[kVectorDepth] = {};
    Complex<T> ofX[kVectorDepth] = {};
#pragma unroll
    for (int i = 0; i < kVectorDepth; ++i) {
      if (const int64_t index = k + int64_t{i} * stride; index < depth) {
        ofA[i] = loadComplex(a.at(row, index), kIsWhole);
        ofX[i] = loadComplex(x.at(0, index), kIsWhole);
      }
    }
    Sum<T> run;
#pragma unroll
    for (int i = 0; i < kVectorDepth; ++i) {
      run.add(ofA[i].conjugatedIf(a.isConjugated), ofX[i].conjugatedIf(x.isConjugated));
    }
    total = total + Complex<double>{run.value().real, run.value().imaginary};
  }
  return total;
}

template <Config kConfig>
__device__ void multiplyVector(const ComplexProduct& product, int rows) {
  using T = Element<kConfig.input>;
  auto& totals = ptx::dynamicShared<Complex<double>[kConfig.threads()]>();
  const Problem& p = product.problem;
  const int sharers = kConfig.threads() / rows;
  const bool isKMajor = transposesA(p.layout);
  const auto thread = static_cast<int>(threadIdx.x);
  const int share = isKMajor ? thread % sharers : thread / rows;
  const int apart = isKMajor ? 1 : rows;  // in threads, from one share to the next
  const int64_t tilesOfMatrix = ceilDiv(p.m, rows);
  ptx::awaitPriorKernels();
  for (int64_t tile = blockIdx.x; tile < tilesOfMatrix * p.batch; tile += gridDim.x) {
    const int64_t batch = tile / tilesOfMatrix;
    const int64_t row =
        (tile - batch * tilesOfMatrix) * rows + (isKMajor ? thread / sharers : thread % rows);
    const Lines<T> a(product, false, batch);
    const Lines<T> x(product, true, batch);
    const int64_t depth = row < p.m ? p.k : 0;
    Complex<double> total = isAlignedWhole(a.data) && isAlignedWhole(x.data)
                                ? shareOfDot<T, true>(a, x, row, depth, share, sharers)
                                : shareOfDot<T, false>(a, x, row, depth, share, sharers);
    for (int half = sharers / 2; half > 0; half /= 2) {
      if (share >= half && share < 2 * half) totals[thread] = total;
      // No slot is written twice for one tile, so one barrier in each round is enough.
      ptx::syncBlock();
      if (share < half) total = total + totals[thread + half * apart];
    }
    if (share == 0 && row < p.m) {
      const ComplexFactors<T> factors{valueOf<T>(product.alpha), valueOf<T>(product.beta)};
      Complex<T>& y = const_cast<Complex<T>*>(batchOf<Complex<T>>(product.c, batch, p))[row];
      y = factors.finished({static_cast<T>(total.real), static_cast<T>(total.imaginary)}, y);
    }
    ptx::syncBlock();
  }
}

}  // namespace switchblas::thin
