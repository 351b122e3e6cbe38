// The type of the elements that a call stores.
#pragma once

#include "core/problem.hpp"

namespace switchblas {

// A mixed FP8 type stands for its first half.
constexpr DataType typeOfD(const Problem& problem) {
  if (problem.fp8Output == Fp8Format::none) return problem.output;
  return problem.fp8Output == Fp8Format::e5m2 ? DataType::e5m2E4m3 : DataType::e4m3;
}

}  // namespace switchblas
