// A row of a shape file, and the words for it.
#pragma once

#include <string>
#include <string_view>

#include "tools/harness/spread.hpp"

namespace switchblas::harness {

constexpr int64_t kMaxGroups = 1 << 20;

struct Shape {
  std::string suite;
  Problem problem;
  Spread spread;
};

// Its cells, as a shape file has them: such as "c32", "CN", "1..512" and "herk".
std::string_view typeCellOf(const Shape& shape);
std::string layoutCellOf(const Shape& shape);
std::string columnsCellOf(const Shape& shape);
std::string_view operationCellOf(const Shape& shape);

std::string toString(const Shape& shape);

// Real operations, of which a complex multiply-add has 8.
double flopsOf(const Shape& shape);

}  // namespace switchblas::harness
