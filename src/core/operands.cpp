#include "core/operands.hpp"

namespace switchblas {
namespace {

uint8_t alignmentOf(const Matrix& matrix, Extent extent, DataType type, const Problem& problem) {
  const auto size = static_cast<uint64_t>(sizeOf(type));
  const int64_t ld = extent.columns > 1 ? matrix.ld : 0;
  const int64_t batchStride = problem.batch > 1 ? matrix.batchStride : 0;
  // Addresses in a pointer array are unknown here, and aligned kernels step forwards only.
  if (problem.pointerArrays || ld < 0 || batchStride < 0) return static_cast<uint8_t>(size);
  const uint64_t bits = reinterpret_cast<uintptr_t>(matrix.data) | kFullAlignment |
                        (static_cast<uint64_t>(ld | batchStride | matrix.offset) * size);
  return static_cast<uint8_t>(bits & (~bits + 1));
}

// Only the low bits of a stride matter for alignment, so this cannot overflow.
Matrix tight(Extent extent) {
  return {.ld = extent.rows,
          .batchStride = (extent.rows % kFullAlignment) * (extent.columns % kFullAlignment)};
}

}  // namespace

void setAlignments(Problem& problem, const Operands& operands) {
  problem.alignA = alignmentOf(operands.a, storedA(problem), problem.input, problem);
  problem.alignB = alignmentOf(operands.b, storedB(problem), problem.input, problem);
  problem.alignC = alignmentOf(operands.d, storedC(problem), problem.output, problem);
}

void setTightAlignments(Problem& problem) {
  setAlignments(
      problem,
      {.a = tight(storedA(problem)), .b = tight(storedB(problem)), .d = tight(storedC(problem))});
}

}  // namespace switchblas
