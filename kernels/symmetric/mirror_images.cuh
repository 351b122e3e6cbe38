// For the passes that make a nearly symmetric result symmetric. A mean, unlike a copy of one
// triangle, keeps equal rows equal.
#pragma once

#include "kernels/parts/output.cuh"

namespace switchblas {

// A block takes a square at a time, so that it uses whole cache lines of the mirror image too.
constexpr int kMirrorSquare = 16;

// Calls `visit(element, mirror image)` if this thread's element of the square is below the
// diagonal.
template <class T, class Visit>
__device__ void visitMirrored(T* matrix, int64_t ld, int64_t side, int64_t down, int64_t across,
                              Visit visit) {
  const int64_t row = down * kMirrorSquare + threadIdx.x;
  const int64_t column = across * kMirrorSquare + threadIdx.y;
  if (row < side && column < row) visit(matrix[row + column * ld], matrix[column + row * ld]);
}

template <class T>
__device__ bool mirrorsAgree(T x, T y) {
  return x == y || (isnan(x) && isnan(y));
}

// Halving would round a subnormal. Zeros of two signs must still give one.
template <class T>
__device__ T meanOfMirrors(T x, T y) {
  return x == y && x != 0 ? x : roundedProduct<T>(0.5, x) + roundedProduct<T>(0.5, y);
}

}  // namespace switchblas
