// What every step of the ladder shares: the product that it computes, and how it is launched.
#pragma once

namespace switchblas::ladder {

// As in cuBLAS, the elements of a column are neighbours in memory.
template <class T>
struct ColumnMajor {
  T* data;
  int stride;  // from one column to the next

  // An index that comes from blockIdx or threadIdx is unsigned.
  __device__ T& operator()(auto row, auto column) const {
    return data[static_cast<int>(row) + static_cast<int>(column) * stride];
  }
};

// C = A B. Sizes are multiples of 128 and columns are 16-byte aligned, so no step checks an edge.
struct Product {
  ColumnMajor<const float> a;  // m x k
  ColumnMajor<const float> b;  // k x n
  ColumnMajor<float> c;        // m x n
  int k;
};

// Block (x, y) computes the square of C whose corner is at row x * tile and column y * tile.
struct Step {
  const char* name;
  void (*kernel)(Product);
  int tile;
  dim3 threads;
};

}  // namespace switchblas::ladder
