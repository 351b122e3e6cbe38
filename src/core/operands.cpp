#include "core/operands.hpp"

#include <algorithm>

namespace switchblas {
namespace {

uint8_t alignmentOf(uint64_t address) {
  const uint64_t bits = address | kFullAlignment;
  return static_cast<uint8_t>(bits & (~bits + 1));
}

uint8_t alignmentOf(const Matrix& matrix, Extent extent, int size, const Problem& problem) {
  const int64_t ld = extent.columns > 1 ? matrix.ld : 0;
  const int64_t batchStride = problem.batch > 1 ? matrix.batchStride : 0;
  // Addresses in a pointer array are unknown here, and aligned kernels step forwards only.
  if (problem.pointerArrays || ld < 0 || batchStride < 0) return static_cast<uint8_t>(size);
  return alignmentOf(
      reinterpret_cast<uintptr_t>(matrix.data) |
      (static_cast<uint64_t>(ld | batchStride | matrix.offset) * static_cast<uint64_t>(size)));
}

uint8_t alignmentOf(const Scale& scale) {
  return alignmentOf(scale.inBlocks ? reinterpret_cast<uintptr_t>(scale.data) : 0);
}

}  // namespace

Matrix moved(Matrix matrix, Origin origin, bool transposed, bool pointerArrays) {
  if (transposed) std::swap(origin.row, origin.column);
  matrix.offset += origin.row + origin.column * matrix.ld;
  if (!pointerArrays) {
    matrix.offset += origin.batch * matrix.batchStride;
  } else if (matrix.data != nullptr) {
    matrix.data = static_cast<const void* const*>(matrix.data) + origin.batch;
  }
  return matrix;
}

Matrix standInMatrix(int64_t ld, Extent stored) {
  return {.ld = ld,
          .batchStride = ld % kFullAlignment * (stored.columns % kFullAlignment) + kFullAlignment};
}

void setAlignments(Problem& p, const Operands& o) {
  const int parts = partsOf(p);
  const int in = parts * sizeOf(p.input);
  const int out = parts * sizeOf(p.output);
  p.alignA = std::min(alignmentOf(o.a, storedA(p), in, p), alignmentOf(o.scaleA));
  p.alignB = std::min(alignmentOf(o.b, storedB(p), in, p), alignmentOf(o.scaleB));
  p.alignC = p.fp8Output == Fp8Format::none ? alignmentOf(o.d, storedC(p), out, p)
                                            : std::min(alignmentOf(o.c, storedC(p), out, p),
                                                       alignmentOf(o.d, storedC(p), 1, p));
}

void setTightAlignments(Problem& problem) {
  const auto tight = [](Extent stored) { return standInMatrix(stored.rows, stored); };
  const Matrix c = tight(storedC(problem));
  setAlignments(problem, {tight(storedA(problem)), tight(storedB(problem)), c, c});
  const int64_t rows = storedA(problem).rows | storedB(problem).rows;
  if (problem.form == Form::grouped && rows * sizeOf(problem.input) % kFullAlignment == 0) {
    problem.alignA = problem.alignB = kFullAlignment;
  }
}

}  // namespace switchblas
