// Fills device memory with test data, on the device. The same seed gives the same values.
#pragma once

#include "tools/harness/gpu.hpp"

namespace switchblas::harness {

// For integer types all of these but smallIntegers and nan mean "anything from -127 to 127".
enum class Distribution : uint8_t {
  uniform,        // in [-1, 1]
  normal,         // mean 0, variance 1
  positive,       // in (0, 1]
  smallIntegers,  // -2 to 2, so that sums are exact in any order
  nan,            // every bit set
};

// As the type of an element, an FP8 input type means that of A. This one then means that of B.
constexpr DataType elementTypeOfB(DataType input) {
  if (input == DataType::e4m3E5m2) return DataType::e5m2E4m3;
  return input == DataType::e5m2E4m3 ? DataType::e4m3 : input;
}

// Fills `count` elements in a row.
void fill(const Gpu& gpu, void* data, DataType type, int64_t count, Distribution distribution,
          uint64_t seed = 0);

// Fills the elements of `batch` strided matrices, and leaves the padding between them alone.
void fill(const Gpu& gpu, const Matrix& matrix, Extent extent, int64_t batch, DataType type,
          Distribution distribution, uint64_t seed = 0);

// A square either of whose triangles lies close to an orthogonal matrix. A solution can be solved
// again some 100,000 times before it overflows f32, and never decays.
void fillSteadyTriangle(const Gpu& gpu, const Matrix& matrix, int64_t side, DataType type);

// Reads all of `buffer`, whose content must not matter, to push everything else out of L2.
void readThrough(const Gpu& gpu, const DeviceBuffer& buffer);

}  // namespace switchblas::harness
