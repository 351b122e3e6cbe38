// The addresses and scalars of one call: D = activation(alpha op(A) op(B) + beta C + bias).
// Kernels receive these structs as they are.
#pragma once

#include <cstdint>

#include "core/problem.hpp"

namespace switchblas {

// Element (row, column) of a batch lies `offset + row + column * ld` elements past the batch's
// base: `data + batch * batchStride` elements, or `data[batch]` when the problem has pointer
// arrays.
struct Matrix {
  const void* data = nullptr;
  int64_t ld = 0;  // negative for a GEMV vector that runs backwards; 0 repeats one column of C
  int64_t batchStride = 0;
  int64_t offset = 0;
};

struct Scalar {
  double value = 0;                // holds every half, float and int32 exactly
  const void* onDevice = nullptr;  // if set, read instead of `value` when the kernel runs

  constexpr bool isKnownToBe(double wanted) const { return onDevice == nullptr && value == wanted; }
};

// One value per row of D, or per column.
struct Bias {
  const void* data = nullptr;
  int64_t batchStride = 0;
  DataType type = DataType::f32;
  bool perColumn = false;
};

// What the stored values of an FP8 operand are multiplied by. The same for every batch.
struct Scale {
  const float* data = nullptr;  // on the device; null means 1
  bool isVector = false;        // one for each row of op(A) or column of op(B)
  bool inBlocks = false;        // one for each 128 of k; unless isVector, 128 lines share it
};

// With a format, D is scaled and rounded to FP8 last, and the problem's output type is that of C.
// Both pointers are on the device, and may be null.
struct Fp8Output {
  const float* scale = nullptr;
  float* amax = nullptr;  // gets the largest magnitude before the scale
  Fp8Format format = Fp8Format::none;
};

struct Operands {
  Matrix a;
  Matrix b;
  Matrix c;
  Matrix d;  // equals c for the classic entry points
  Scalar alpha{.value = 1};
  Scalar beta;
  Scale scaleA;
  Scale scaleB;
  Bias bias;
  Fp8Output fp8Output;
  Activation activation = Activation::none;
  DataType scalarType = DataType::f32;  // of scalars on the device
};

// One group of a grouped call: a batch with pointer arrays, positive m, n and count, and scalars on
// the host.
struct Group {
  Problem problem;
  Operands operands;
};

// Where a part of a product starts in the whole.
struct Origin {
  int64_t row = 0;
  int64_t column = 0;
  int64_t batch = 0;
};

// `matrix` from one element of op(matrix) onwards.
Matrix moved(Matrix matrix, Origin origin, bool transposed, bool pointerArrays);

// A matrix without an address, whose batches follow each other. Its stride has only the low bits
// right, which are all that alignment depends on, so it cannot overflow. It is never 0, which would
// say that batches share a matrix.
Matrix standInMatrix(int64_t ld, Extent stored);

// Sets the problem's three alignments from a call's addresses and strides. alignC is that of D.
// An operand's block scales count as part of it, and C as part of an FP8 D.
void setAlignments(Problem& problem, const Operands& operands);

// Sets them as for well-aligned matrices without padding, which is what shape files describe.
void setTightAlignments(Problem& problem);

}  // namespace switchblas
