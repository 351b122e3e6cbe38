// The symmetric method, for X times its own transpose and for SYRK: a real product computes the
// tiles of one triangle.
//
// Where D is the mirror image of itself, that product writes D and a pass copies the triangle.
// Otherwise the sums go to scratch, panel by panel, and a pass finishes each element by itself.
// A complex line counts as two real ones, its parts. So no operand is expanded, and an element and
// its mirror image come from the same four sums.
#include <algorithm>

#include "methods/panels.hpp"

namespace switchblas {
namespace {

bool isOwnMirrorImage(const Problem& p) {
  return p.operation == Operation::gram && p.form == Form::real && !p.readsC &&
         !hasBias(p.epilogue);
}

// The parts of a complex line are rows only if k runs across the columns.
bool turnsOperands(const Problem& p) { return p.form == Form::complex && transposesA(p.layout); }

struct Panels {
  int64_t side = 0;
  int64_t depth = 0;
  int64_t batch = 0;
  int64_t ld = 0;  // of the sums and of the copies, in real elements
  int64_t sumBytes = 0;
  int64_t copyBytes = 0;  // of each operand

  int64_t bytes() const { return sumBytes + 2 * copyBytes; }
};

// Half of the scratch is left to the product. Empty if the smallest panel needs more.
std::optional<Panels> layOutPanels(const Problem& p) {
  // The finishing pass has a side of its grid for each.
  constexpr int64_t kLongestSide = 1 << 20;
  constexpr int64_t kLargestBatch = 65535;
  constexpr int64_t kAmpleDepth = 1024;
  constexpr int64_t kAmpleSide = 2048;
  constexpr int64_t kNotesDepth = 256;  // for what a packed line holds beside its values
  const DataType type = accumulatorOf(p.input);
  Panels panels{std::min(p.m, kLongestSide), p.k, std::min(p.batch, kLargestBatch)};
  while (panels.side > 0) {
    panels.ld = repackedLd(partsOf(p) * panels.side, type);
    const auto bytesOf = [&](int64_t columns) {
      return scratchBytesFor(realProduct(panels.ld, sizeOf(type), columns, panels.batch));
    };
    panels.sumBytes = bytesOf(partsOf(p) * panels.side);
    panels.copyBytes = turnsOperands(p) ? bytesOf(panels.depth) : 0;
    // Panels within panels would each pack their operands again, and leave more waves unfilled.
    const bool leavesRoomToPack =
        p.input != DataType::f32 || partsOf(p) * panels.side <= kAmpleSide ||
        panels.bytes() + 2 * bytesOf(panels.depth + kNotesDepth) <= p.scratchLimit;
    if (panels.bytes() <= p.scratchLimit / 2 && leavesRoomToPack) return panels;
    if (panels.batch > 1) {
      panels.batch = ceilDiv(panels.batch, 2);
    } else if (turnsOperands(p) && panels.depth > std::min(kAmpleDepth, panels.side)) {
      panels.depth = ceilDiv(panels.depth, 2);
    } else {
      panels.side = smallerSquare(panels.side, p.m);
    }
  }
  return std::nullopt;
}

void expandWithMirror(const Call& call, Steps& steps) {
  Call part = call;
  part.problem.operation = Operation::lowerTiles;
  steps.gemm(part, part.problem);
  const Problem& p = call.problem;
  const Matrix& d = call.operands.d;
  steps.pass(Transpose{d, d, storedC(p), p.batch, sizeOf(p.output), p.pointerArrays, true});
}

class ThroughScratch {
 public:
  ThroughScratch(const Call& call, Steps& steps)
      : problem_(call.problem),
        operands_(call.operands),
        steps_(steps),
        panels_(layOutPanels(problem_).value()),
        scratch_(static_cast<char*>(steps.scratch(panels_.bytes()))),
        panel_{{problem_, operands_},
               call.imaginaryAlpha,
               call.imaginaryBeta,
               call.hasRealAlpha,
               call.hasRealBeta} {
    // An upper triangle is the lower one of the transposed product.
    if (problem_.triangle == Triangle::upper) std::swap(operands_.a, operands_.b);
    panel_.sums = {scratch_, panels_.ld, panels_.ld * partsOf(problem_) * panels_.side};
  }

  void run() {
    for (int64_t batch = 0; batch < problem_.batch; batch += panels_.batch) {
      for (int64_t row = 0; row < problem_.m; row += panels_.side) {
        for (int64_t column = 0; column <= row; column += panels_.side) {
          runPanel({row, column, batch});
        }
      }
    }
  }

 private:
  void runPanel(Origin origin) {
    panel_.origin = origin;
    panel_.extent = {std::min(panels_.side, problem_.m - origin.row),
                     std::min(panels_.side, problem_.m - origin.column)};
    panel_.batch = std::min(panels_.batch, problem_.batch - origin.batch);
    int64_t first = 0;
    do {
      multiply(first, std::min(panels_.depth, problem_.k - first));
      first += panels_.depth;
    } while (first < problem_.k);
    steps_.pass(FinishTriangle{panel_});
  }

  Matrix turned(const Matrix& matrix, int64_t lines, int64_t first, int64_t depth, int copy) const {
    char* const data =
        scratch_ == nullptr ? nullptr : scratch_ + panels_.sumBytes + copy * panels_.copyBytes;
    const Matrix target{data, panels_.ld / 2, panels_.ld / 2 * panels_.depth};
    if (depth > 0) {
      steps_.pass(Transpose{moved(matrix, {first}, false, false),
                            target,
                            {depth, lines},
                            panel_.batch,
                            2 * sizeOf(problem_.input)});
    }
    return target;
  }

  void multiply(int64_t first, int64_t depth) const {
    Operands moved = operands_;
    moveToPanel(moved, panel_.origin, problem_);
    Operands o{.a = moved.a,
               .b = moved.b,
               .c = panel_.sums,
               .d = panel_.sums,
               .beta = {first > 0 ? 1.0 : 0.0},
               .scaleA = moved.scaleA,
               .scaleB = moved.scaleB};
    const bool isOnDiagonal = panel_.origin.row == panel_.origin.column;
    if (turnsOperands(problem_)) {
      const bool areOne = isOnDiagonal && o.a.data == o.b.data && o.a.ld == o.b.ld;
      o.a = turned(o.a, panel_.extent.rows, first, depth, 0);
      o.b = areOne ? o.a : turned(o.b, panel_.extent.columns, first, depth, 1);
    }
    if (problem_.form == Form::complex) {
      o.a = asReal(o.a);
      o.b = asReal(o.b);
    }

    // All panels take the plan of the first, so that equal rows get equal bits.
    Problem like = realProblem(depth);
    like.readsC = first > 0;
    setAlignments(like, o);
    like.batch = panels_.batch;
    Problem own = like;
    own.m = partsOf(problem_) * panel_.extent.rows;
    own.n = partsOf(problem_) * panel_.extent.columns;
    own.batch = panel_.batch;
    if (!isOnDiagonal) own.operation = Operation::gemm;
    steps_.gemm({own, o}, like);
  }

  Problem realProblem(int64_t depth) const {
    Problem real = asWholeGemm(problem_);
    real.operation = Operation::lowerTiles;
    real.m = real.n = partsOf(problem_) * panels_.side;
    real.k = depth;
    real.isPanel = panels_.side < problem_.m || panels_.batch < problem_.batch;
    real.scratchLimit -= panels_.bytes();
    real.output = accumulatorOf(problem_.input);
    real.form = Form::real;
    real.conjugated = Conjugated::neither;
    real.epilogue = EpilogueKind::none;
    if (problem_.form == Form::complex) real.layout = Layout::nt;
    if (problem_.operation == Operation::syrk && real.precision == Precision::tf32) {
      real.precision = Precision::standard;
    }
    return real;
  }

  const Problem& problem_;
  Operands operands_;
  Steps& steps_;
  Panels panels_;
  char* scratch_;
  TrianglePanel panel_;
};

bool isSymmetric(const Problem& problem) {
  return problem.operation == Operation::gram || problem.operation == Operation::syrk;
}

std::string_view whySymmetricIsIllegal(const Plan& plan, const Problem& p) {
  // Below this no kernel leaves a tile out.
  constexpr int64_t kShortestGram = 256;
  if (plan.hasKernel()) return "it has no kernel of its own";
  if (p.m != p.n) return "not square";
  if (p.operation == Operation::gram) {
    if (p.invariance != Invariance::withinProduct) return "it is not batch-invariant";
    if (partsOf(p) * p.m < kShortestGram) return "too small to halve";
  }
  if (isOwnMirrorImage(p)) return "";
  if (p.pointerArrays) return "pointer arrays with C, a bias or complex elements";
  return layOutPanels(p) ? "" : "not enough scratch memory";
}

void expandSymmetric(const Call& call, const Recipe&, Steps& steps) {
  isOwnMirrorImage(call.problem) ? expandWithMirror(call, steps)
                                 : ThroughScratch(call, steps).run();
}

}  // namespace

constinit const Method kSymmetricMethod{isSymmetric, whySymmetricIsIllegal, expandSymmetric};

}  // namespace switchblas
