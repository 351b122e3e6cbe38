// The last resort where one part cannot carry a value: 32 of k in TF32, which has a float's range.
// It takes mma.sync, since wgmma needs a fence that would wait for every load in flight.
#pragma once

#include "kernels/f16_pair/double_step.cuh"
#include "kernels/ptx/registers.cuh"

namespace switchblas::f16_pair {

// As DoubleRows.
class Tf32Rows {
 public:
  __device__ Tf32Rows(const Run& upper, const Run& lower) {
#pragma unroll
    for (int i = 0; i < kRunLength; ++i) {
      const int slot = i % 2 * 2;
      values_[i / 2][slot] = ptx::roundToTf32(__float_as_uint(upper.at[i]));
      values_[i / 2][slot + 1] = ptx::roundToTf32(__float_as_uint(lower.at[i]));
    }
  }

  // Tensor cores would truncate.
  __device__ static Run asColumn(Run run) {
#pragma unroll
    for (float& value : run.at) value = __uint_as_float(ptx::roundToTf32(__float_as_uint(value)));
    // Otherwise the rounding moves behind later loads, and waits for those.
    ptx::pinRegisters(run.at);
    return run;
  }

  __device__ Pack<float, 4> times(const Run& column) const {
    Pack<float, 4> sums{};
#pragma unroll
    for (int i = 0; i < kRunLength; i += 2) {
      ptx::mma<DataType::f32>(sums.at, values_[i / 2],
                              {__float_as_uint(column.at[i]), __float_as_uint(column.at[i + 1])});
    }
    return sums;
  }

 private:
  uint32_t values_[kRunLength / 2][4];
};

}  // namespace switchblas::f16_pair
