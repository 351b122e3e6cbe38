// The int8_residues method: FP64 products as exact integer ones, taken modulo small numbers on the
// INT8 tensor cores. A survey of the whole call picks the count of moduli. Each panel is then
// converted, multiplied and rebuilt, and one FP64 kernel takes all that the guard has refused.
#include <algorithm>
#include <cmath>

#include "methods/int8_residues_panels.hpp"
#include "methods/method.hpp"

namespace switchblas {
namespace residues {
namespace {

// Nothing in such a call may go by its other lines, or by their number. It is offered no plan here,
// since refused data would cost both ways, but it lets tests meet the guard without the survey.
bool isInvariant(const Problem& problem) { return problem.invariance != Invariance::withinProduct; }

// What the guard allows, in units of 2^-53 |A||B|; see kernels/residues/guard.hpp. Exact results
// need it to be under 2. DGEMM rounds less where it splits k, as it does for a deep k and to fill
// the GPU, so the tolerance shrinks alike.
double toleranceOf(const Problem& p) {
  constexpr double kOfUnsplitSum = 1.06;
  constexpr double kLongestSlice = 8192;
  constexpr double kShortestSlice = 256;
  constexpr double kSumsThatFillGpu = 1 << 21;
  const auto depth = static_cast<double>(p.k);
  const double sums = static_cast<double>(p.m * p.n * partsOf(p)) * static_cast<double>(p.batch);
  const double toFill =
      isInvariant(p) ? 1 : std::min(kSumsThatFillGpu / sums, depth / kShortestSlice);
  return kOfUnsplitSum / std::sqrt(std::max({1.0, depth / kLongestSlice, toFill}));
}

Lines linesOf(const Matrix& matrix, int64_t count, bool isKMajor, bool conjugated) {
  return {.matrix = matrix,
          .lineStride = isKMajor ? matrix.ld : 1,
          .depthStride = isKMajor ? 1 : matrix.ld,
          .count = static_cast<int>(count),
          .conjugated = conjugated};
}

bool areOneMatrix(const Lines& a, const Lines& b) {
  return a.matrix.data == b.matrix.data && a.matrix.offset == b.matrix.offset &&
         a.matrix.batchStride == b.matrix.batchStride && a.lineStride == b.lineStride &&
         a.depthStride == b.depthStride && a.count == b.count;
}

ResidueStep stepOf(const Call& call, const Plan& plan) {
  // In a line's root mean square. Just under 32 keeps the sums of a longest line within 32 bits.
  constexpr double kMostUnits = 31.9;
  const Problem& p = call.problem;
  const Operands& o = call.operands;
  const Lines a = linesOf(o.a, p.m, transposesA(p.layout), conjugatesA(p.conjugated));
  Lines b = linesOf(o.b, p.n, !transposesB(p.layout), conjugatesB(p.conjugated));
  if (!areOneMatrix(a, b)) b.firstNote = p.m * p.batch;
  return {.whole = {p, o},
          .imaginaryAlpha = call.imaginaryAlpha,
          .imaginaryBeta = call.imaginaryBeta,
          .lines = {a, b},
          .notes = b.firstNote + p.n * p.batch,
          .tolerance = toleranceOf(p),
          .normOfBytes = kMostUnits * std::sqrt(static_cast<double>(p.k)),
          .fixedModuli = isInvariant(p) ? fewestModuli(partsOf(p)) + 1 : 0,
          .band = plan.band};
}

class Expansion {
 public:
  Expansion(const Call& call, const Plan& plan, Steps& steps)
      : p_(call.problem),
        steps_(steps),
        layout_(layOutPanels(p_).value()),
        step_(stepOf(call, plan)) {
    step_.offsets = layout_.offsets;
    step_.scratch = static_cast<char*>(steps.scratch(layout_.offsets.end));
  }

  void run() {
    take(Stage::survey);
    for (int64_t batch = 0; batch < p_.batch; batch += layout_.batch) {
      for (int64_t row = 0; row < p_.m; row += layout_.m) {
        const int64_t end = p_.operation == Operation::lowerTiles ? row + 1 : p_.n;
        for (int64_t column = 0; column < end; column += layout_.n) runPanel({row, column, batch});
      }
    }
    take(Stage::fallBack);
  }

 private:
  static int clipped(int64_t size, int64_t left) { return static_cast<int>(std::min(size, left)); }

  void take(Stage stage) {
    step_.stage = stage;
    steps_.pass(RunResidues{step_, stage >= Stage::rebuild});
  }

  void runPanel(Origin origin) {
    const bool keepsPlanes = layout_.k >= p_.k;
    Panel& panel = step_.panel;
    auto& [a, b] = panel.sides;
    a = {static_cast<int>(origin.row), clipped(layout_.m, p_.m - origin.row),
         layout_.offsets.planesOfA, keepsPlanes && origin.column > 0};
    b = {static_cast<int>(origin.column), clipped(layout_.n, p_.n - origin.column),
         layout_.offsets.planesOfB, keepsPlanes && origin.row > 0 && layout_.n >= p_.n};
    if (step_.sidesWithNotes() == 1 && step_.lines[0].conjugated == step_.lines[1].conjugated &&
        a.first == b.first && a.count == b.count) {
      b.planes = a.planes;
      b.isConverted = true;
    }
    panel.firstBatch = static_cast<int>(origin.batch);
    panel.batches = clipped(layout_.batch, p_.batch - origin.batch);
    panel.isTriangle = p_.operation == Operation::lowerTiles && origin.row == origin.column;
    for (int64_t first = 0; first < p_.k; first += layout_.k) {
      panel.firstK = static_cast<int>(first);
      panel.depth = clipped(layout_.k, p_.k - first);
      if (!a.isConverted || !b.isConverted) take(Stage::convert);
      take(Stage::multiply);
    }
    take(Stage::rebuild);
  }

  const Problem& p_;
  Steps& steps_;
  PanelLayout layout_;
  ResidueStep step_;
};

void expand(const Call& call, const Recipe& recipe, Steps& steps) {
  Expansion(call, recipe.plan, steps).run();
}

bool serves(const Problem& problem) {
  return isGemm(problem.operation) && problem.form != Form::grouped &&
         problem.input == DataType::f64;
}

std::string_view whyIllegal(const Plan& plan, const Problem& p) {
  constexpr int64_t kShortestSide = 32;
  if (!plan.hasKernel()) return "it needs a kernel";
  if (isInvariant(p)) return "it is not batch-invariant";
  if (p.isPanel) return "each panel would pick its own count of moduli";
  if (std::min({p.m, p.n, p.k}) < kShortestSide) return "a side is too short";
  if (std::max({p.m, p.n, p.k}) > kLongestLine) return "a side is too long";
  return layOutPanels(p) ? "" : "not enough scratch memory";
}

}  // namespace
}  // namespace residues

constinit const Method kInt8ResiduesMethod{residues::serves, residues::whyIllegal,
                                           residues::expand};

}  // namespace switchblas
