// The FP8 modes that have kernels of their own: scales by the block, and an FP8 D.
#pragma once

#include "core/integer_math.hpp"
#include "core/problem.hpp"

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

// Block scales are told apart by B's, since a kernel reads those of A in either form.
enum class Fp8Mode : uint8_t { plain, vectorsOfB, squaresOfB, output };

constexpr Fp8Mode fp8ModeOf(const Problem& problem) {
  if (problem.fp8Output != Fp8Format::none) return Fp8Mode::output;
  if (!hasBlockScales(problem.scaling)) return Fp8Mode::plain;
  return problem.scaling == Scaling::squaresOfB ? Fp8Mode::squaresOfB : Fp8Mode::vectorsOfB;
}

}  // namespace switchblas
