#include "methods/complex_panels.hpp"

#include <algorithm>
#include <utility>

#include "core/integer_math.hpp"
#include "core/scratch_layout.hpp"

namespace switchblas {
namespace {

// Panels start on multiples of this, which keeps the alignment of operands read in place.
constexpr int64_t kShortestSide = 128;
// Cutting a side below this starts to cost speed.
constexpr int64_t kAmpleSide = 1024;

bool copiesB(const ComplexProduct& product) {
  return transposesB(product.problem.layout) || product.conjugates.b;
}

// A matrix that all batches share is copied once.
int64_t copiesOf(const Matrix& matrix, const Problem& panel) {
  return !panel.pointerArrays && matrix.batchStride == 0 ? 1 : panel.batch;
}

int64_t ldOfCopies(const Problem& panel) { return repackedLd(2 * panel.k, panel.input); }

int64_t bytesOf(int64_t size, int64_t rows, int64_t columns, int64_t count) {
  return scratchBytesFor(realProduct(size, rows, columns, count));
}

ComplexLayout layoutFor(const ComplexProduct& product, const Problem& panel) {
  const int64_t size = sizeOf(panel.input);
  const int64_t ld = ldOfCopies(panel);
  return {.panel = panel,
          .bytesA = bytesOf(2 * size, ld, panel.m, copiesOf(product.a, panel)),
          .bytesB = copiesB(product) ? bytesOf(size, ld, panel.n, copiesOf(product.b, panel)) : 0,
          .arrayBytes = panel.pointerArrays ? bytesOf(sizeof(void*), 1, 1, panel.batch) : 0,
          .scalarBytes = kScratchAlignment};
}

// Halves a side of the larger copy; false when nothing is left to cut. A cut of m is free, one of k
// reads C again, and one of n expands A again.
bool shrink(Problem& panel, const ComplexLayout& layout, const ComplexProduct& product) {
  if (copiesOf(product.a, panel) > 1 || (layout.bytesB > 0 && copiesOf(product.b, panel) > 1)) {
    panel.batch = ceilDiv(panel.batch, 2);
    return true;
  }
  const bool cutsA = layout.bytesA >= layout.bytesB;
  int64_t& cheaper = cutsA ? panel.m : panel.k;
  int64_t& dearer = cutsA ? panel.k : panel.n;
  int64_t& side = cheaper > kAmpleSide || cheaper >= dearer ? cheaper : dearer;
  if (side <= kShortestSide) return false;
  side = roundUp(ceilDiv(side, 2), kShortestSide);
  return true;
}

Matrix matrixOf(const ComplexCopy& copy, const Problem& panel) {
  if (panel.pointerArrays) return {.data = static_cast<const void*>(copy.array), .ld = copy.ld};
  return {copy.data, copy.ld, copy.count > 1 ? copy.batchStride : 0};
}

Scalar realScalarOf(const ComplexScalar& scalar, const void* slot) {
  if (scalar.onDevice != nullptr) return {.onDevice = slot};
  return {realFactorOf(scalar.real, scalar.imaginary)};
}

char* past(void* start, int64_t bytes) {
  return start == nullptr ? nullptr : static_cast<char*>(start) + bytes;
}

// Gives a panel that has its part the copies, and the real product that reads them.
void placeInScratch(ComplexPanel& panel, const ComplexLayout& layout, void* scratch) {
  const ComplexProduct& part = panel.part;
  const Problem& p = part.problem;
  const int64_t ld = ldOfCopies(p);
  char* const arrays = past(scratch, layout.bytesA + layout.bytesB);
  panel.a = {scratch, reinterpret_cast<void**>(arrays), ld, ld * 2 * p.m, copiesOf(part.a, p)};
  if (layout.bytesB > 0) {
    panel.b = {past(scratch, layout.bytesA),
               reinterpret_cast<void**>(past(arrays, layout.arrayBytes)), ld, ld * p.n,
               copiesOf(part.b, p)};
  }
  panel.realFactors = past(arrays, 2 * layout.arrayBytes);
  panel.symmetryFlag = past(panel.realFactors, 2 * sizeof(double));
  panel.operands = {.a = matrixOf(panel.a, p),
                    .b = layout.bytesB > 0 ? matrixOf(panel.b, p) : asReal(part.b),
                    .c = asReal(part.c),
                    .d = asReal(part.c),
                    .alpha = realScalarOf(part.alpha, panel.realFactors),
                    .beta = realScalarOf(part.beta, past(panel.realFactors, sizeOf(p.input))),
                    .scalarType = p.input};
  panel.real = asWholeGemm(p);
  panel.real.m *= 2;
  panel.real.k *= 2;
  panel.real.layout = Layout::tn;
  panel.real.form = Form::real;
  panel.real.conjugated = Conjugated::neither;
  panel.real.readsC = !part.beta.isKnownToBe(0);
  panel.real.scratchLimit -= layout.bytes();
  setAlignments(panel.real, panel.operands);
}

}  // namespace

std::optional<ComplexLayout> layOutComplex(const ComplexProduct& product) {
  Problem panel = product.problem;
  for (;;) {
    const ComplexLayout layout = layoutFor(product, panel);
    if (layout.bytes() - layout.scalarBytes <= panel.scratchLimit / 4 * 3 &&
        layout.bytes() <= panel.scratchLimit) {
      return layout;
    }
    if (!shrink(panel, layout, product)) return std::nullopt;
  }
}

int64_t panelCount(const ComplexProduct& product, const ComplexLayout& layout) {
  const Problem& whole = product.problem;
  const Problem& panel = layout.panel;
  return ceilDiv(whole.m, panel.m) * ceilDiv(whole.n, panel.n) * ceilDiv(whole.k, panel.k) *
         ceilDiv(whole.batch, panel.batch);
}

ComplexPanel panelAt(const ComplexProduct& product, const ComplexLayout& layout, int64_t index,
                     void* scratch) {
  ComplexPanel panel{product};
  ComplexProduct& part = panel.part;
  Problem& p = part.problem;
  // Takes the next digit of the index, narrows `side` to that panel and returns where it starts.
  const auto cut = [&index](int64_t& side, int64_t length) -> int64_t {
    if (side <= length) return 0;
    const int64_t count = ceilDiv(side, length);
    const int64_t first = index % count * length;
    index /= count;
    side = std::min(length, side - first);
    return first;
  };
  const int64_t row = cut(p.m, layout.panel.m);
  const int64_t column = cut(p.n, layout.panel.n);
  const int64_t depth = cut(p.k, layout.panel.k);
  const int64_t batch = cut(p.batch, layout.panel.batch);
  part.a = moved(part.a, {row, depth, batch}, transposesA(p.layout), p.pointerArrays);
  part.b = moved(part.b, {depth, column, batch}, transposesB(p.layout), p.pointerArrays);
  part.c = moved(part.c, {row, column, batch}, false, p.pointerArrays);
  if (depth > 0) part.beta = {.real = 1};
  placeInScratch(panel, layout, scratch);
  if (row > 0) panel.b.count = 0;
  return panel;
}

Problem commonRealProblem(const ComplexProduct& product, const ComplexLayout& layout) {
  Problem common = panelAt(product, layout, 0, nullptr).real;
  for (int64_t index = 1; index < panelCount(product, layout); ++index) {
    const Problem real = panelAt(product, layout, index, nullptr).real;
    common.alignA = std::min(common.alignA, real.alignA);
    common.alignB = std::min(common.alignB, real.alignB);
    common.alignC = std::min(common.alignC, real.alignC);
  }
  return common;
}

}  // namespace switchblas
