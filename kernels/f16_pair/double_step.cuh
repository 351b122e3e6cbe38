// The last resort where two parts cannot carry a value: 32 of k on the FP64 tensor cores. Every
// product of two floats is exact there, and no sum overflows or underflows.
#pragma once

#include "kernels/parts/element.cuh"
#include "kernels/ptx/mma.cuh"

namespace switchblas::f16_pair {

// Four neighbouring lanes hold a line's step between them, in any order that A and B share.
constexpr int kRunLength = 8;
constexpr int kDoubleStep = 4 * kRunLength;
using Run = Pack<float, kRunLength>;

// A warp's 16 rows, of which each lane has an upper and a lower one.
class DoubleRows {
 public:
  __device__ DoubleRows(const Run& upper, const Run& lower) {
#pragma unroll
    for (int i = 0; i < kRunLength; ++i) {
      const int slot = i % 2 * 2;
      values_[i / 2][slot] = upper.at[i];
      values_[i / 2][slot + 1] = lower.at[i];
    }
  }

  // What times() takes of a column.
  __device__ static Run asColumn(const Run& run) { return run; }

  // By 8 columns. The sums are rounded to floats, and lie as in an AccumulatorLayout.
  __device__ Pack<float, 4> times(const Run& column) const {
    double sums[4] = {};
#pragma unroll
    for (int i = 0; i < kRunLength; i += 2) {
      ptx::mma<DataType::f64>(sums, values_[i / 2], {column.at[i], column.at[i + 1]});
    }
    return {static_cast<float>(sums[0]), static_cast<float>(sums[1]), static_cast<float>(sums[2]),
            static_cast<float>(sums[3])};
  }

 private:
  double values_[kRunLength / 2][4];
};

}  // namespace switchblas::f16_pair
