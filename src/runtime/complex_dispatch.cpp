#include "runtime/complex_dispatch.hpp"

#include <algorithm>

#include "core/own_transpose.hpp"
#include "heuristics/accuracy_rules.hpp"
#include "kernels/complex/complex.hpp"
#include "runtime/device.hpp"
#include "runtime/memory/scratch.hpp"
#include "runtime/refusals.hpp"

namespace switchblas {
namespace {

// Whether the real kernels gain more on cuBLAS than the pre-pass costs. Its bytes grow with m k, so
// only n spreads them. FP64 and native FP32 have nothing to gain.
bool beatsCublas(const Problem& p) {
  if (p.input != DataType::f32 || p.precision == Precision::native) return false;
  const int64_t leastN = p.precision == Precision::tf32 ? 2048 : 256;
  return p.n >= leastN && p.m >= 128 && p.k >= 32 && flopsOf(p) >= 2.5e8;
}

// Vectors may run backwards, which the real view of a matrix cannot.
bool suitsRealKernels(const Problem& p) {
  constexpr int64_t kTinySide = 16;
  return p.k > 0 && std::min(p.m, p.n) > 1 && std::max({p.m, p.n, p.k}) > kTinySide;
}

std::optional<ComplexLayout> layoutIfExpanded(const ComplexProduct& product) {
  return suitsRealKernels(product.problem) ? layOutComplex(product) : std::nullopt;
}

Outcome about(const Problem& problem, Outcome outcome) {
  outcome.form = Form::complex;
  outcome.problem = problem;
  outcome.flops = 4 * flopsOf(problem);
  return outcome;
}

bool mustBeSymmetric(const ComplexProduct& product) {
  return product.problem.k > 0 && !product.conjugates.a && !product.conjugates.b &&
         isTimesOwnTranspose(product.problem, product.a, product.b);
}

// `choose` gives the choice for a real problem.
template <class Choose>
Outcome decide(const ComplexProduct& product, const std::optional<ComplexLayout>& layout,
               const DeviceInfo& device, const Switchboard& board, bool staysHere, Choose choose) {
  if (board.settings().batchInvariant) return Outcome::declined("complex types");
  // cuBLAS may read A and B even when there is no product to take.
  const bool wins = staysHere || product.problem.k == 0 || (layout && beatsCublas(product.problem));
  constexpr const char* kSlower = "complex, where cuBLAS is expected to be faster";
  if (auto declined = board.declination(product.problem, device, wins ? nullptr : kSlower)) {
    return *declined;
  }
  if (!layout) return {.kernel = kDirectComplexKernel};
  const std::optional<Choice> choice = choose(commonRealProblem(product, *layout));
  return choice ? Outcome{.choice = choice} : Outcome::declined("no kernel for this GPU");
}

// Runs the panels of one call. Those of one depth share a plan, so that equal rows get equal bits.
class PanelRunner {
 public:
  PanelRunner(const ComplexProduct& product, const ComplexLayout& layout, const DeviceInfo& device,
              ThreadState& thread)
      : product_(product),
        layout_(layout),
        device_(device),
        thread_(thread),
        common_(commonRealProblem(product, layout)) {}

  int64_t scratchBytes() const {
    const int64_t lastK =
        panelAt(product_, layout_, panelCount(product_, layout_) - 1, nullptr).real.k;
    return layout_.bytes() + std::max(choiceFor(commonAt(common_.k)).scratch.bytes(),
                                      choiceFor(commonAt(lastK)).scratch.bytes());
  }

  RunResult run(const Execution& execution) const {
    void* const flag = panelAt(product_, layout_, 0, execution.scratch).symmetryFlag;
    const bool symmetrises = mustBeSymmetric(product_);
    RunResult result{symmetrises ? launchSymmetryCheck(product_, flag, execution) : cudaSuccess};
    const int64_t count = panelCount(product_, layout_);
    for (int64_t index = 0; index < count && result.error == cudaSuccess; ++index) {
      result = runPanel(panelAt(product_, layout_, index, execution.scratch), execution);
      result.changedD |= index > 0;
    }
    if (result.error != cudaSuccess || !symmetrises) return result;
    return {launchSymmetrise(product_, flag, execution), true};
  }

 private:
  Problem commonAt(int64_t k) const {
    Problem real = common_;
    real.k = k;
    return real;
  }

  // Whatever the size, a real type that has a kernel for one panel has one for all.
  Choice choiceFor(const Problem& real) const { return choose(real, device_, thread_).value(); }

  RunResult runPanel(ComplexPanel panel, const Execution& execution) const {
    if (const cudaError_t error = launchExpansion(panel, execution); error != cudaSuccess) {
      return {error};
    }
    panel.real.alignA = common_.alignA;
    panel.real.alignB = common_.alignB;
    panel.real.alignC = common_.alignC;
    const auto runWith = [&](const Choice& choice) -> RunResult {
      if (isKnownToBeRefused(choice.plan, execution.stream)) return {cudaErrorInvalidClusterSize};
      char* const scratch = static_cast<char*>(execution.scratch) + layout_.bytes();
      const RunResult result = runPlan(panel.real, panel.operands, choice.plan, choice.scratch,
                                       {device_, execution.stream, scratch});
      noteRefusal(choice.plan, execution.stream, result.error);
      return result;
    };
    Problem real = commonAt(panel.real.k);
    const Choice choice = choiceFor(real);
    RunResult result = runWith(choice);
    if (wasRefused(result)) {
      real.withoutClusters = true;
      real.scratchLimit = choice.scratch.bytes();
      result = runWith(choiceFor(real));
    }
    // The expansion may have applied beta.
    result.changedD |= !panel.part.beta.isKnownToBeReal();
    return result;
  }

  const ComplexProduct& product_;
  const ComplexLayout& layout_;
  const DeviceInfo& device_;
  ThreadState& thread_;
  const Problem common_;
};

Outcome run(ComplexProduct product, cudaStream_t stream, Workspace workspace,
            const DeviceInfo& device, ThreadState& thread) {
  const std::optional<ComplexLayout> layout = layoutIfExpanded(product);
  Outcome outcome = decide(product, layout, device, *thread.board,
                           thread.cublasRefused || mustBeSymmetric(product),
                           [&](const Problem& real) { return choose(real, device, thread); });
  if (outcome.fate != Fate::served) return outcome;
  if (thread.board->settings().verifies) outcome.verdict = Verdict::unchecked;
  if (!layout) return afterLaunch(outcome, {launchDirectComplex(product, {device, stream})});

  const PanelRunner panels(product, *layout, device, thread);
  const Scratch scratch(panels.scratchBytes(), workspace, stream, device);
  if (!scratch.isAvailable()) {
    product.problem.scratchLimit = scratch.bytesAtHand();
    return run(product, stream, workspace, device, thread);
  }
  return afterLaunch(outcome, panels.run({device, stream, scratch.data()}));
}

// The real product is twice the size, which would hide that this one is tiny.
void keepTinyInFp32(Problem& problem) {
  if (problem.precision == Precision::tf32 && staysFp32(problem)) {
    problem.precision = Precision::standard;
  }
}

}  // namespace

Outcome dispatchComplex(ComplexProduct product, cudaStream_t stream, Workspace workspace,
                        ThreadState& thread) {
  Problem& problem = product.problem;
  if (product.alpha.isKnownToBe(0)) problem.k = 0;
  if (problem.k > 0 && (product.a.data == nullptr || product.b.data == nullptr)) {
    // An alpha on the device may turn out to be 0, which makes null inputs legal.
    if (product.alpha.onDevice == nullptr) return Outcome::invalid("A or B is null");
    problem.k = 0;
  }
  if (problem.k == 0 && product.beta.isKnownToBe(1)) return Outcome::nothingToDo();
  keepTinyInFp32(problem);
  const DeviceInfo* const device = enterDevice();
  if (device == nullptr) return about(problem, Outcome::declined(kNoGpuReason));
  return about(problem, run(product, stream, workspace, *device, thread));
}

Outcome predictComplex(ComplexProduct product, const DeviceInfo& device, const Switchboard& board) {
  keepTinyInFp32(product.problem);
  return about(product.problem,
               decide(product, layoutIfExpanded(product), device, board, false,
                      [&](const Problem& real) { return board.choose(real, device); }));
}

}  // namespace switchblas
