// A complex product and its panels, as the kernels of kernels/complex receive them.
// methods/complex_panels.hpp says how they make a real product of it.
#pragma once

#include "core/operands.hpp"

namespace switchblas {

struct ComplexScalar {
  double real = 0;
  double imaginary = 0;
  const void* onDevice = nullptr;  // if set, read instead of the parts when a kernel runs

  constexpr bool isKnownToBeReal() const { return onDevice == nullptr && imaginary == 0; }
  constexpr bool isKnownToBe(double value) const { return isKnownToBeReal() && real == value; }
};

// What a scalar leaves for the real kernel to multiply by.
template <class T>
constexpr T realFactorOf(T real, T imaginary) {
  return imaginary == 0 ? real : 1;
}

// The same memory, with each element as two rows of its parts.
constexpr Matrix asReal(const Matrix& matrix) {
  return {matrix.data, 2 * matrix.ld, 2 * matrix.batchStride, 2 * matrix.offset};
}

struct Conjugation {
  bool a = false;
  bool b = false;
};

// Sizes and strides count complex elements. The problem's types are those of their parts.
struct ComplexProduct {
  Problem problem;
  Matrix a;
  Matrix b;
  Matrix c;
  Conjugation conjugates;
  ComplexScalar alpha{.real = 1};
  ComplexScalar beta;
};

// op(A) expanded, or op(B), with k contiguous. Strides count real elements.
struct ComplexCopy {
  void* data = nullptr;
  void** array = nullptr;  // is given the address of each matrix, if the call has pointer arrays
  int64_t ld = 0;
  int64_t batchStride = 0;
  int64_t count = 0;  // of matrices to copy; 0 if there is no copy or it is there already
};

// A part of the product: the pre-pass fills the copies, and then the real product runs.
struct ComplexPanel {
  ComplexProduct part;
  ComplexCopy a;
  ComplexCopy b;
  void* realFactors = nullptr;   // of alpha and beta, for scalars on the device
  void* symmetryFlag = nullptr;  // an int, at one address for all panels
  Problem real;
  Operands operands;
};

}  // namespace switchblas
