// The FP8 modes that the catalogue's kernels lack: scales by the block, and an FP8 D.
#pragma once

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

// Block scales are told apart by B's, since a kernel reads those of A in either form.
enum class Fp8Mode : uint8_t { plain, vectorsOfB, squaresOfB, output };
constexpr size_t kFp8ModeCount = 4;

constexpr Fp8Mode fp8ModeOf(const Operands& operands) {
  if (operands.fp8Output.format != Fp8Format::none) return Fp8Mode::output;
  if (!operands.scaleB.inBlocks) return Fp8Mode::plain;
  return operands.scaleB.isVector ? Fp8Mode::vectorsOfB : Fp8Mode::squaresOfB;
}

}  // namespace switchblas
