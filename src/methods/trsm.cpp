// The trsm method: halves the triangle until a kernel can substitute through it, with a product
// between the halves. No block is inverted, which would lose accuracy on an ill-conditioned one.
#include <algorithm>

#include "methods/method.hpp"

namespace switchblas {
namespace {

// Rows of the unknowns if the triangle is on the left, and columns if it is on the right.
struct Range {
  int64_t first = 0;
  int64_t size = 0;
};

class Solver {
 public:
  Solver(const Call& call, const Recipe& recipe, Steps& steps)
      : problem_(call.problem),
        operands_(call.operands),
        recipe_(recipe),
        steps_(steps),
        isLeft_(problem_.side == Side::left),
        isTransposed_(isLeft_ ? transposesA(problem_.layout) : transposesB(problem_.layout)),
        isForward_(((problem_.triangle == Triangle::lower) != isTransposed_) == isLeft_) {}

  void solveAll() const {
    const Range all{0, isLeft_ ? problem_.m : problem_.n};
    // With alpha = 0 the kernel only writes zeros, to a block of any size.
    problem_.k == 0 ? substitute(all, true) : solve(all, true);
  }

 private:
  void solve(Range range, bool needsAlpha) const {
    const int64_t block = recipe_.spec->tile.k;
    if (range.size <= block) return substitute(range, needsAlpha);
    // Whole blocks come first in memory, which keeps the alignment of every part.
    const int64_t head = roundUp(range.size / 2, block);
    Range earlier{range.first, head};
    Range later{range.first + head, range.size - head};
    if (!isForward_) std::swap(earlier, later);
    solve(earlier, needsAlpha);
    subtract(earlier, later, needsAlpha);
    solve(later, false);
  }

  Matrix unknownsOf(Range range) const {
    return moved(operands_.d, isLeft_ ? Origin{range.first} : Origin{0, range.first}, false, false);
  }

  // Takes what the solved unknowns contribute off the others' right-hand sides.
  void subtract(Range solved, Range open, bool needsAlpha) const {
    Call part{asWholeGemm(problem_), operands_};
    Problem& p = part.problem;
    Operands& o = part.operands;
    (isLeft_ ? p.m : p.n) = open.size;
    p.k = solved.size;
    p.readsC = true;
    if (p.precision == Precision::tf32) p.precision = Precision::standard;
    if (isLeft_) {
      o.a = moved(o.a, {open.first, solved.first}, isTransposed_, false);
      o.b = unknownsOf(solved);
    } else {
      o.a = unknownsOf(solved);
      o.b = moved(o.b, {solved.first, open.first}, isTransposed_, false);
    }
    o.c = o.d = unknownsOf(open);
    o.beta = needsAlpha ? operands_.alpha : Scalar{1};
    o.alpha = {-1};
    setAlignments(p, o);
    steps_.gemm(part, p);
  }

  void substitute(Range range, bool needsAlpha) const {
    const Matrix& t = isLeft_ ? operands_.a : operands_.b;
    const Matrix& x = operands_.d;
    const int64_t start = isForward_ ? range.first : range.first + range.size - 1;
    const int64_t step = isForward_ ? 1 : -1;
    // X T = C is solved as its transpose.
    const bool turnsT = isTransposed_ == isLeft_;
    const int64_t downX = isLeft_ ? 1 : x.ld;
    const DiagonalBlock block{
        .triangle = {t.data, t.offset + start * (1 + t.ld), step * (turnsT ? t.ld : 1),
                     step * (turnsT ? 1 : t.ld)},
        .unknowns = {x.data, x.offset + start * downX, step * downX, isLeft_ ? x.ld : 1},
        .size = range.size,
        .sides = isLeft_ ? problem_.n : problem_.m,
        .alpha = operands_.alpha,
        .needsAlpha = needsAlpha,
        .unitDiagonal = problem_.unitDiagonal,
        .type = problem_.input};
    steps_.pass(Substitute{block, recipe_.plan.kernel});
  }

  const Problem& problem_;
  const Operands& operands_;
  const Recipe& recipe_;
  Steps& steps_;
  bool isLeft_;
  bool isTransposed_;
  bool isForward_;  // the first unknown is solved first
};

bool isTrsm(const Problem& problem) { return problem.operation == Operation::trsm; }

std::string_view whyTrsmIsIllegal(const Plan& plan, const Problem&) {
  return plan.hasKernel() ? "" : "no kernel is named";
}

void expandTrsm(const Call& call, const Recipe& recipe, Steps& steps) {
  Solver(call, recipe, steps).solveAll();
}

}  // namespace

constinit const Method kTrsmMethod{isTrsm, whyTrsmIsIllegal, expandTrsm};

}  // namespace switchblas
