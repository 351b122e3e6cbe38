// The complex method: panel by panel, a pass expands op(A) and a real product does the rest; see
// complex_panels.hpp. Its own kernel takes what the real ones cannot.
#include <algorithm>

#include "core/own_transpose.hpp"
#include "methods/accuracy_rules.hpp"
#include "methods/complex_panels.hpp"
#include "methods/method.hpp"

namespace switchblas {
namespace {

// The real product is twice the size, which would hide that this one is tiny.
Precision precisionOfParts(const Problem& problem) {
  const bool keepsFp32 = problem.precision == Precision::tf32 && staysFp32(problem);
  return keepsFp32 ? Precision::standard : problem.precision;
}

ComplexProduct productOf(const Call& call) {
  const Problem& p = call.problem;
  const Operands& o = call.operands;
  ComplexProduct product{p,
                         o.a,
                         o.b,
                         o.c,
                         {conjugatesA(p.conjugated), conjugatesB(p.conjugated)},
                         {o.alpha.value, call.imaginaryAlpha, o.alpha.onDevice},
                         {o.beta.value, call.imaginaryBeta, o.beta.onDevice}};
  product.problem.precision = precisionOfParts(p);
  return product;
}

void expandComplex(const Call& call, const Recipe& recipe, Steps& steps) {
  const ComplexProduct product = productOf(call);
  if (recipe.plan.hasKernel()) return steps.pass(MultiplyComplex{product, recipe.plan.kernel});

  const ComplexLayout layout = layOutComplex(product).value();
  void* const scratch = steps.scratch(layout.bytes());
  const bool symmetrises = isTimesOwnTranspose(product.problem, product.a, product.b);
  void* const flag = symmetrises ? panelAt(product, layout, 0, scratch).symmetryFlag : nullptr;
  if (symmetrises) steps.pass(CheckSymmetry{product, flag});
  // Panels of one depth share a plan, so that equal rows get equal bits.
  const int64_t panels = panelCount(product, layout);
  std::optional<Problem> common;
  if (panels > 1) common = commonRealProblem(product, layout);
  for (int64_t index = 0; index < panels; ++index) {
    ComplexPanel panel = panelAt(product, layout, index, scratch);
    steps.pass(Expand{panel});
    if (common) {
      panel.real.alignA = common->alignA;
      panel.real.alignB = common->alignB;
      panel.real.alignC = common->alignC;
      common->isPanel = true;
      common->k = panel.real.k;
      common->readsC = panel.real.readsC;
    }
    steps.gemm({panel.real, panel.operands}, common ? *common : panel.real);
  }
  if (symmetrises) steps.pass(Symmetrise{product, flag});
}

std::string_view whyComplexIsIllegal(const Plan& plan, const Problem& p) {
  constexpr int64_t kTinySide = 16;
  if (p.invariance == Invariance::acrossCalls) return "it is not batch-invariant";
  if (plan.hasKernel()) return "";
  // Vectors may run backwards, which the real view of a matrix cannot.
  if (p.k == 0 || std::min(p.m, p.n) == 1 || std::max({p.m, p.n, p.k}) <= kTinySide) {
    return "a vector, or too small to expand";
  }
  // Strides decide how large a panel may be, but not whether the smallest fits.
  const Conjugation conjugates{conjugatesA(p.conjugated), conjugatesB(p.conjugated)};
  return layOutComplex({.problem = p, .conjugates = conjugates}) ? "" : "not enough scratch memory";
}

}  // namespace

constinit const Method kComplexMethod{isGemmOf<Form::complex>, whyComplexIsIllegal, expandComplex};

}  // namespace switchblas
