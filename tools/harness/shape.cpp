#include "tools/harness/shape.hpp"

#include <array>

namespace switchblas::harness {

std::string_view typeCellOf(const Shape& shape) {
  if (shape.variant.fp8 != Fp8Variant::none) {
    return kFp8VariantTypes.at(static_cast<size_t>(shape.variant.fp8));
  }
  if (!shape.variant.isComplex) return shapeTypeOf(shape.problem);
  return shape.problem.input == DataType::f32 ? "c32" : "c64";
}

std::string_view layoutCellOf(const Shape& shape) {
  constexpr std::array<std::string_view, 9> kNames{"NN", "NT", "NC", "TN", "TT",
                                                   "TC", "CN", "CT", "CC"};
  const auto letter = [](bool transposed, bool conjugated) -> size_t {
    return conjugated ? 2 : transposed ? 1 : 0;
  };
  return kNames.at(3 * letter(transposesA(shape.problem.layout), shape.variant.conjugatesA) +
                   letter(transposesB(shape.problem.layout), shape.variant.conjugatesB));
}

std::string columnsCellOf(const Shape& shape) {
  const std::string most = std::to_string(shape.problem.n);
  return shape.variant.isGrouped() ? std::to_string(shape.variant.leastN) + ".." + most : most;
}

std::string toString(const Shape& shape) {
  const Problem& p = shape.problem;
  if (shape.variant.isPlain()) return toString(p);
  std::string text(typeCellOf(shape));
  text.append(" ").append(layoutCellOf(shape)).append(" ");
  text += std::to_string(p.m) + "x" + columnsCellOf(shape) + "x" + std::to_string(p.k);
  if (p.batch > 1)
    text += (shape.variant.isGrouped() ? " groups " : " batch ") + std::to_string(p.batch);
  return text;
}

double flopsOf(const Shape& shape) {
  if (!shape.variant.isGrouped()) return flopsOf(shape.problem) * (shape.variant.isComplex ? 4 : 1);
  Problem sideBySide = shape.problem;
  sideBySide.n = 0;
  sideBySide.batch = 1;
  for (int64_t group = 0; group < shape.problem.batch; ++group) {
    sideBySide.n += columnsOf(shape.problem, shape.variant, group);
  }
  return flopsOf(sideBySide);
}

}  // namespace switchblas::harness
