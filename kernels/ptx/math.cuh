// Single instructions of the special function unit: good to 2 ulp, and subnormals count as zero.
#pragma once

namespace switchblas::ptx {

__device__ inline float roughExp2(float x) {
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}

__device__ inline float roughReciprocal(float x) {
  asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}

}  // namespace switchblas::ptx
