// Between a tensor-core main loop and its epilogue: which element of the result each of a thread's
// accumulators is. Plain C++, so that tests can check it without a GPU.
//
// A warp has 16 rows, in two halves, and each 8 columns give a thread four more accumulators:
//
//              columns 2 t, 2 t + 1    8 + 2 t, 8 + 2 t + 1
//   row g                0  1                4  5             ...    in lane 4 g + t
//   row g + 8            2  3                6  7
//
// mma.sync makes the first 8 columns. wgmma makes up to 256, and stacks four warps to 64 rows.
#pragma once

namespace switchblas {

struct AccumulatorLayout {
  unsigned thread = 0;  // within its warpgroup; for mma.sync, within its warp

  constexpr unsigned row(int i) const { return firstRow() + rowOffset(i); }
  constexpr unsigned column(int i) const { return firstColumn() + columnOffset(i); }

  // Each is a part that differs among threads, plus one that an unrolled loop makes a constant.
  constexpr unsigned firstRow() const { return thread / 32 * 16 + thread % 32 / 4; }
  constexpr unsigned firstColumn() const { return thread % 4 * 2; }
  static constexpr int half(int i) { return i / 2 % 2; }
  static constexpr int rowOffset(int i) { return half(i) * 8; }
  static constexpr int columnOffset(int i) { return i / 4 * 8 + i % 2; }
  // The columnOffset() of the first of two neighbours, whose values one load can fetch.
  static constexpr int pairOffset(int i) { return i / 4 * 8; }

  constexpr unsigned lane() const { return thread % 32; }
  constexpr unsigned firstRowOfWarp() const { return thread / 32 * 16; }
  constexpr unsigned firstRowInWarp() const { return lane() / 4; }

  // The accumulator in one half, and in the `nth` of the thread's columns.
  static constexpr int indexOf(int half, int nth) { return nth / 2 * 4 + half * 2 + nth % 2; }
};

}  // namespace switchblas
