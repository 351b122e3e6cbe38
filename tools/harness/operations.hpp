// What the harness and the checker ask about a problem's form and operation.
#pragma once

#include "core/complex_product.hpp"

namespace switchblas::harness {

// Of a complex call's alpha and beta on the host.
struct ImaginaryParts {
  double alpha = 0;
  double beta = 0;
};

// The same memory, with a row for each part.
constexpr Matrix inParts(const Matrix& matrix, const Problem& problem) {
  return problem.form == Form::complex ? asReal(matrix) : matrix;
}
constexpr Extent inParts(Extent extent, const Problem& problem) {
  return {partsOf(problem) * extent.rows, extent.columns};
}

// Its A and B are one matrix, or may be.
constexpr bool isSymmetricProduct(const Problem& problem) {
  return problem.operation != Operation::gemm && problem.operation != Operation::trsm;
}

constexpr bool isHerk(const Problem& problem) {
  return problem.operation == Operation::syrk && problem.conjugated != Conjugated::neither;
}

// Whether that element of D holds a result after the call.
constexpr bool isComputed(const Problem& problem, int64_t row, int64_t column) {
  if (problem.operation == Operation::lowerTiles) return row / kLowerGrain >= column / kLowerGrain;
  if (problem.operation != Operation::syrk) return true;
  return problem.triangle == Triangle::lower ? row >= column : row <= column;
}

}  // namespace switchblas::harness
