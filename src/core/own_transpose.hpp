// Recognises a matrix times its own transpose, whose result is promised to be symmetric.
#pragma once

#include "core/operands.hpp"

namespace switchblas {

constexpr bool hasFormOfOwnTranspose(const Problem& problem, const Matrix& a, const Matrix& b) {
  return problem.m > 1 && problem.m == problem.n && problem.conjugated == Conjugated::neither &&
         transposesA(problem.layout) != transposesB(problem.layout) && a.ld == b.ld;
}

constexpr bool isTimesOwnTranspose(const Problem& problem, const Matrix& a, const Matrix& b) {
  return hasFormOfOwnTranspose(problem, a, b) && a.data == b.data &&
         (problem.batch == 1 || a.batchStride == b.batchStride);
}

// cuBLAS's real TF32 is not always symmetric, and two pointer arrays may list the same matrices.
constexpr bool needsOurSymmetry(const Problem& problem, const Operands& operands) {
  return isTimesOwnTranspose(problem, operands.a, operands.b) ||
         (problem.pointerArrays && problem.form == Form::real &&
          problem.precision == Precision::tf32 &&
          hasFormOfOwnTranspose(problem, operands.a, operands.b));
}

}  // namespace switchblas
