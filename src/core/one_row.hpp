// A product with one contiguous row runs as its transpose, because the kernels for vectors have the
// thin side on n. PyTorch sends 16-bit matrix-vector products in this form.
#pragma once

#include <utility>

#include "core/operands.hpp"

namespace switchblas {

// 8-bit kernels are built for TN, which a transpose could leave.
constexpr bool isOneRow(const Problem& p) {
  return p.m == 1 && p.n > 1 && sizeOf(p.input) > 1 && p.form == Form::real && isGemm(p.operation);
}

// The problem that runs when a call is made on tight matrices, as shape files describe them.
inline Problem asItRuns(Problem p) {
  if (!isOneRow(p) || p.alignC > sizeOf(p.output)) return p;
  std::swap(p.m, p.n);
  p.layout = layoutOf(!transposesB(p.layout), false);
  setTightAlignments(p);
  return p;
}

}  // namespace switchblas
