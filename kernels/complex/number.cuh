// Complex numbers on the device.
#pragma once

#include "core/complex_product.hpp"
#include "kernels/parts/output.cuh"

namespace switchblas {

// Aligned only as its parts are, like std::complex.
template <class T>
struct Complex {
  T real;
  T imaginary;

  __device__ bool isZero() const { return real == 0 && imaginary == 0; }
  __device__ Complex conjugatedIf(bool wanted) const {
    return {real, wanted ? -imaginary : imaginary};
  }
  __device__ Complex operator+(Complex other) const {
    return {real + other.real, imaginary + other.imaginary};
  }
  // Swapping the factors changes no bit.
  __device__ Complex operator*(Complex other) const {
    return {fusedMultiplyAdd(real, other.real, -roundedProduct(imaginary, other.imaginary)),
            roundedProduct(real, other.imaginary) + roundedProduct(imaginary, other.real)};
  }
};

template <class T>
__device__ Complex<T> valueOf(const ComplexScalar& scalar) {
  if (scalar.onDevice != nullptr) return *static_cast<const Complex<T>*>(scalar.onDevice);
  return {static_cast<T>(scalar.real), static_cast<T>(scalar.imaginary)};
}

// Calls `visit(element, row, column, batch)` for this thread's share of C.
template <class T, class Visit>
__device__ void forEachOfC(const ComplexProduct& product, int64_t block, int64_t blocks,
                           Visit visit) {
  const Problem& problem = product.problem;
  for (int64_t index = block * blockDim.x + threadIdx.x;
       index < problem.m * problem.n * problem.batch; index += blocks * blockDim.x) {
    const int64_t row = index % problem.m;
    const int64_t column = index / problem.m % problem.n;
    const int64_t batch = index / problem.m / problem.n;
    auto* c = const_cast<Complex<T>*>(batchOf<Complex<T>>(product.c, batch, problem));
    visit(c[row + column * product.c.ld], row, column, batch);
  }
}

}  // namespace switchblas
