// What both kinds of thin kernel share: an operand as lines along k, and a sum of its products.
#pragma once

#include "kernels/complex/number.cuh"

namespace switchblas::thin {

// Rows of op(A), or columns of op(B).
template <class T>
struct Lines {
  const Complex<T>* data;
  int64_t ld;
  bool isKMajor;
  bool isConjugated;

  __device__ Lines(const ComplexProduct& x, bool ofB, int64_t batch)
      : data(batchOf<Complex<T>>(ofB ? x.b : x.a, batch, x.problem)),
        ld(ofB ? x.b.ld : x.a.ld),
        isKMajor(ofB ? !transposesB(x.problem.layout) : transposesA(x.problem.layout)),
        isConjugated(ofB ? x.conjugates.b : x.conjugates.a) {}

  __device__ const Complex<T>* at(int64_t line, int64_t k) const {
    return data + (isKMajor ? k + line * ld : line + k * ld);
  }
};

// The two halves of the imaginary part stay apart, so that swapping the factors changes no bit.
template <class T>
struct Sum {
  T real = 0;
  T first = 0;
  T second = 0;

  __device__ void add(Complex<T> x, Complex<T> y) {
    real = fma(-x.imaginary, y.imaginary, fma(x.real, y.real, real));
    first = fma(x.real, y.imaginary, first);
    second = fma(x.imaginary, y.real, second);
  }
  // Negating would give real data an imaginary part of -0, on the other side of a branch cut.
  __device__ Complex<T> value(bool conjugated) const {
    return {real, conjugated ? 0 - (first + second) : first + second};
  }
};

}  // namespace switchblas::thin
