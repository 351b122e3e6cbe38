// A matrix times a vector. A block takes `rows` rows, a power of two, and its threads share their
// k. Short runs join in FP64, and the threads' sums in a fixed order.
#pragma once

#include "kernels/ptx/async_copy.cuh"
#include "kernels/ptx/barrier.cuh"
#include "kernels/ptx/grid.cuh"
#include "kernels/thin/config.hpp"
#include "kernels/thin/lines.cuh"

namespace switchblas::thin {

template <class T, bool kIsWhole>
__device__ Complex<double> shareOfDot(const Lines<T>& a, const Lines<T>& x, int64_t row, int depth,
                                      int first, int stride) {
  constexpr int kDepth = vectorDepthOf(sizeof(T));
  const Complex<T>* fromA = a.at(row, first);
  const Complex<T>* fromX = x.at(0, first);
  const int64_t stepOfA = a.at(0, stride) - a.data;
  const int64_t stepOfX = x.at(0, stride) - x.data;
  Complex<double> total{};
#pragma unroll 1
  for (int left = ceilDiv(depth - first, stride); left > 0; left -= kDepth) {
    Complex<T> ofA[kDepth] = {};
    Complex<T> ofX[kDepth] = {};
#pragma unroll
    for (int i = 0; i < kDepth; ++i) {
      __builtin_assume(__isGlobal(fromA));
      __builtin_assume(__isGlobal(fromX));
      if (i < left) {
        ofA[i] = loadComplex(fromA, kIsWhole);
        ofX[i] = loadComplex(fromX, kIsWhole);
      }
      fromA = ptx::opaque(fromA + stepOfA);
      fromX = ptx::opaque(fromX + stepOfX);
    }
    // conj(a) x is conj(a conj(x)).
    Sum<T> run;
#pragma unroll
    for (int i = 0; i < kDepth; ++i)
      run.add(ofA[i], ofX[i].conjugatedIf(a.isConjugated != x.isConjugated));
    const Complex<T> value = run.value(a.isConjugated);
    total = total + Complex<double>{value.real, value.imaginary};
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
    const int depth = row < p.m ? static_cast<int>(p.k) : 0;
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
