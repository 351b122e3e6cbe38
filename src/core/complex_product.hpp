// A complex product as a real one. With its parts interleaved, C is a real 2m x n matrix and op(B)
// a real 2k x n one. Each element of op(A) is expanded to the block [re -im; im re], in scratch
// memory, and one real product of 2m x n x 2k does the rest.
//
// Real kernels take real scalars. An alpha with an imaginary part is multiplied into the expansion,
// and such a beta into C beforehand.
#pragma once

#include <optional>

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

// The largest panel, and what it keeps in scratch memory, in this order.
struct ComplexLayout {
  Problem panel;
  int64_t bytesA = 0;
  int64_t bytesB = 0;      // 0 if B is read in place
  int64_t arrayBytes = 0;  // twice: pointer arrays to the copies of A and of B
  int64_t scalarBytes = 0;

  int64_t bytes() const { return bytesA + bytesB + 2 * arrayBytes + scalarBytes; }
};

// Leaves at least a quarter of the scratch limit to the real plan. Empty if no panel fits.
std::optional<ComplexLayout> layOutComplex(const ComplexProduct& product);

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

int64_t panelCount(const ComplexProduct& product, const ComplexLayout& layout);

// Panels must run in the order of their indices. `scratch` may be null, to learn the real problem.
ComplexPanel panelAt(const ComplexProduct& product, const ComplexLayout& layout, int64_t index,
                     void* scratch);

// The real problem whose plans suit every panel of its k: the largest sizes, and the least
// alignments.
Problem commonRealProblem(const ComplexProduct& product, const ComplexLayout& layout);

}  // namespace switchblas
