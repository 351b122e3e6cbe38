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

// A real scalar scales each part on its own, so that an infinite part does not spoil the other.
template <class T>
__device__ Complex<T> scaled(Complex<T> scalar, Complex<T> value) {
  if (scalar.imaginary != 0) return scalar * value;
  return {roundedProduct(scalar.real, value.real), roundedProduct(scalar.real, value.imaginary)};
}

// Turns a sum into an element of C.
template <class T>
struct ComplexFactors {
  Complex<T> alpha;
  Complex<T> beta;

  // With alpha = 0, NaN in the sum must not reach C. With beta = 0, `old` is not read.
  __device__ Complex<T> finished(Complex<T> sum, const Complex<T>& old) const {
    const Complex<T> value = alpha.isZero() ? Complex<T>{} : scaled(alpha, sum);
    return beta.isZero() ? value : value + scaled(beta, old);
  }
};

template <class T>
__device__ bool isAlignedWhole(const Complex<T>* address) {
  return reinterpret_cast<uintptr_t>(address) % sizeof(Complex<T>) == 0;
}

// One access for both parts, if the matrix isAlignedWhole().
template <class T>
__device__ Complex<T> loadComplex(const Complex<T>* address, bool isWhole) {
  if (!isWhole) return *address;
  const Pack<T, 2> parts = loadPack<2>(&address->real);
  return {parts.at[0], parts.at[1]};
}

template <class T>
__device__ void storeComplex(Complex<T>* address, Complex<T> value, bool isWhole) {
  if (isWhole) return storePack(&address->real, Pack<T, 2>{value.real, value.imaginary});
  // The compiler would otherwise share these two stores with the case above.
  *static_cast<volatile T*>(&address->real) = value.real;
  *static_cast<volatile T*>(&address->imaginary) = value.imaginary;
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
