// The element types of matrices and scalars.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace switchblas {

// A and B have one type, except in FP8, where an input type names that of A and then that of B.
enum class DataType : uint8_t { f16, bf16, f32, f64, i8, i32, e4m3, e4m3E5m2, e5m2E4m3 };

constexpr bool isFp8(DataType type) { return type >= DataType::e4m3; }

constexpr int sizeOf(DataType type) {
  switch (type) {
    case DataType::i8:
      return 1;
    case DataType::f16:
    case DataType::bf16:
      return 2;
    case DataType::f64:
      return 8;
    default:
      return isFp8(type) ? 1 : 4;
  }
}

// The type in which products of `input` are summed, partial sums of split-K included.
constexpr DataType accumulatorOf(DataType input) {
  if (input == DataType::i8) return DataType::i32;
  return input == DataType::f64 ? DataType::f64 : DataType::f32;
}

std::string_view nameOf(DataType type);
std::optional<DataType> parseDataType(std::string_view name);

}  // namespace switchblas
