// A panel of a symmetric product whose sums wait in scratch memory, on their way to D.
#pragma once

#include "core/gemm_args.hpp"

namespace switchblas {

struct TrianglePanel {
  GemmArgs whole;  // the call's own problem and operands
  double imaginaryAlpha = 0;
  double imaginaryBeta = 0;
  bool hasRealAlpha = false;  // as in Call
  bool hasRealBeta = false;
  // In the accumulator's type. They belong at `origin`, which is on or below the diagonal; for an
  // upper triangle, at its mirror image. A complex element has a square of four sums: each part of
  // one line times each part of the other.
  Matrix sums;
  Origin origin;
  Extent extent;
  int64_t batch = 1;

  constexpr bool writes(Triangle triangle) const {
    return whole.problem.operation == Operation::gram || whole.problem.triangle == triangle;
  }
};

}  // namespace switchblas
