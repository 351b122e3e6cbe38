// Where the mma_pair family keeps its operands in shared memory, and which part of them each thread
// moves. Plain C++, so that tests can check it without a GPU.
#pragma once

#include "core/packed_operand.hpp"
#include "core/schedule.hpp"
#include "kernels/f16_pair/guard.hpp"
#include "kernels/mma/layout.hpp"

namespace switchblas::mma_pair {

constexpr int kStepDepth = kPackedStepBytes / 4;
constexpr int kUnits = kStepDepth / kUnitSide;  // of one part
constexpr int kCopyBytes = 16;

// A stage holds a step of A's tile and then one of B's, each as it is packed. A unit fills one row
// of banks, so ldmatrix needs no swizzle.
constexpr int stageBytes(Tile tile) { return (tile.m + tile.n) * kPackedStepBytes; }
constexpr int ringBytes(Blocking blocking) { return blocking.stages * stageBytes(blocking.tile); }

enum class Half : uint8_t { hi, lo };

// Of one unit of a part, in the 8 lines from `line` on. A has its hi units first, and B its lo.
constexpr int offsetOfUnit(bool isA, Half half, int line, int unit) {
  return line * kPackedStepBytes + ((half == Half::hi) == isA ? unit : kUnits + unit) * kUnitBytes;
}

// The row that a lane names to ldmatrix, past the first unit. One load brings two units of 16 rows
// of A, in the order of an instruction's registers, or all four of 8 columns of B.
constexpr int offsetOfLane(bool isA, int lane) {
  const int matrix = lane / kUnitSide;
  const int line = isA ? matrix % 2 * kUnitSide : 0;
  const int unit = isA ? matrix / 2 : matrix;
  return line * kPackedStepBytes + unit * kUnitBytes + lane % kUnitSide * kUnitRowBytes;
}

// Selectors of __byte_perm() that put the two parts of a word's first or second value in one word.
constexpr uint32_t kFirstOfBoth = 0x5410;
constexpr uint32_t kSecondOfBoth = 0x7632;

// Which of a line's notes is about this item.
constexpr int sliceOf(const Schedule& schedule, const Work& work) {
  const Divisor& slices = schedule.slices;
  return work.slot < 0 ? 0 : work.slot - slices.divide(work.slot) * slices.value();
}

// The fallback keeps a step as floats. The padding gives 8 neighbouring lines banks of their own.
constexpr int kFloatsPerLine = kStepDepth + 4;

// The `nth` run of `length` floats that a thread brings of an operand's step.
constexpr Spot spotOfRun(int lines, int length, int threads, int thread, int nth) {
  const int run = thread + nth * threads;
  return {.along = run / lines * length, .line = run % lines};
}

}  // namespace switchblas::mma_pair
