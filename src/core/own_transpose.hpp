// Recognises a matrix times its own transpose, whose result is promised to be symmetric.
#pragma once

#include "core/operands.hpp"

namespace switchblas {

constexpr bool mayMirror(const Problem& problem, const Matrix& a, const Matrix& b) {
  return isGemm(problem.operation) && problem.m > 1 && problem.m == problem.n &&
         transposesA(problem.layout) != transposesB(problem.layout) && a.ld == b.ld;
}

// Conjugated or not.
constexpr bool isGram(const Problem& problem, const Matrix& a, const Matrix& b) {
  return mayMirror(problem, a, b) && a.data == b.data &&
         (problem.batch == 1 || a.batchStride == b.batchStride);
}

constexpr bool isTimesOwnTranspose(const Problem& problem, const Matrix& a, const Matrix& b) {
  return isGram(problem, a, b) && problem.conjugated == Conjugated::neither;
}

// cuBLAS's real TF32 is not always symmetric, and two pointer arrays may list the same matrices.
constexpr bool mayListGrams(const Problem& problem, const Operands& operands) {
  return problem.pointerArrays && problem.form == Form::real &&
         problem.precision == Precision::tf32 && mayMirror(problem, operands.a, operands.b);
}

}  // namespace switchblas
