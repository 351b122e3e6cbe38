#include "tools/harness/shape.hpp"

#include <fmt/core.h>

#include "core/names.hpp"
#include "tools/harness/operations.hpp"

namespace switchblas::harness {

std::string_view typeCellOf(const Shape& shape) { return typeLabelOf(shape.problem); }

std::string layoutCellOf(const Shape& shape) { return layoutLabelOf(shape.problem); }

std::string columnsCellOf(const Shape& shape) {
  if (shape.problem.form != Form::grouped) return std::to_string(shape.problem.n);
  return fmt::format("{}..{}", shape.spread.least, shape.spread.most);
}

std::string_view operationCellOf(const Shape& shape) {
  const Problem& p = shape.problem;
  return isHerk(p) ? "herk" : kOperationNames.at(static_cast<size_t>(p.operation));
}

std::string toString(const Shape& shape) {
  const Problem& p = shape.problem;
  if (p.form != Form::grouped) return toString(p);
  return fmt::format("{} {} {}x{}x{} groups {}", typeCellOf(shape), layoutCellOf(shape), p.m,
                     columnsCellOf(shape), p.k, p.batch);
}

double flopsOf(const Shape& shape) {
  if (shape.problem.form != Form::grouped) return flopsOf(shape.problem);
  Problem sideBySide = shape.problem;
  sideBySide.n = 0;
  sideBySide.batch = 1;
  for (int64_t group = 0; group < shape.problem.batch; ++group) {
    sideBySide.n += shape.spread.columnsOf(group);
  }
  return flopsOf(sideBySide);
}

}  // namespace switchblas::harness
