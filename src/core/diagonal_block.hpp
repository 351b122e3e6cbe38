// One diagonal block of TRSM, seen so that every case is forward substitution: the block is lower
// triangular and on the left. Steps are negative where the call runs backwards.
#pragma once

#include "core/operands.hpp"

namespace switchblas {

// Element (row, column) lies `offset + row * down + column * across` elements past `data`.
struct StridedView {
  const void* data = nullptr;
  int64_t offset = 0;
  int64_t down = 0;
  int64_t across = 0;

  constexpr int64_t at(int64_t row, int64_t column) const {
    return offset + row * down + column * across;
  }
};

struct DiagonalBlock {
  StridedView triangle;
  StridedView unknowns;  // a column for each right-hand side, which it replaces
  int64_t size = 0;
  int64_t sides = 0;
  Scalar alpha;             // if it is 0, so are the unknowns, and the triangle is not read
  bool needsAlpha = false;  // no product has applied it to these rows
  bool unitDiagonal = false;
  DataType type = DataType::f32;
};

}  // namespace switchblas
