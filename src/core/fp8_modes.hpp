// The FP8 modes that the catalogue's kernels lack: scales by the block, and an FP8 D.
#pragma once

#include <algorithm>

#include "core/integer_math.hpp"
#include "core/operands.hpp"

namespace switchblas {

constexpr int kScaleBlock = 128;

// Where the scales of one row of op(A), or column of op(B), lie as k grows.
struct ScaleRun {
  int64_t first = 0;
  int64_t stride = 0;  // from one block of k to the next
};

// For a scale that is inBlocks, of an operand of `stored.columns` lines that each run along k.
constexpr ScaleRun scaleRunOf(bool isVector, int line, Extent stored) {
  if (isVector) return {line, stored.columns};
  constexpr int kPadding = 4;
  return {line / kScaleBlock * roundUp(ceilDiv(stored.rows, kScaleBlock), kPadding), 1};
}

// D = fp8(scaleD activation(alpha op(A) op(B) + beta C + bias)). The problem's output type
// is then that of C. Both pointers are on the device, and may be null.
struct Fp8Output {
  bool isE5m2 = false;
  const float* scaleD = nullptr;
  float* amax = nullptr;  // gets the largest magnitude before scaleD
};

// As much of an FP8 D as is made at a time. Its f32 sums take up to half of the scratch limit.
constexpr Extent fp8OutputPanelOf(const Problem& problem) {
  constexpr int64_t kMaxRows = 1 << 16;
  const int64_t rows = std::min(problem.m, kMaxRows);
  const int64_t columns = problem.scratchLimit / 2 / sizeOf(DataType::f32) / rows;
  return {rows, columns >= problem.n ? problem.n : columns / kScaleBlock * kScaleBlock};
}

}  // namespace switchblas
