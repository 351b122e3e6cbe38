#include "runtime/complex_dispatch.hpp"

#include <algorithm>

#include "kernels/complex/complex.hpp"
#include "runtime/device.hpp"
#include "runtime/memory/scratch.hpp"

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

// `choose` gives the choice for a real problem.
template <class Choose>
Outcome decide(const ComplexProduct& product, const std::optional<ComplexLayout>& layout,
               const DeviceInfo& device, const Switchboard& board, Choose choose) {
  if (board.settings().batchInvariant) return Outcome::declined("complex types");
  // cuBLAS may read A and B even when there is no product to take.
  const bool isFaster = product.problem.k == 0 || (layout && beatsCublas(product.problem));
  const char* const why = board.whyCublasIsPreferred(
      device, isFaster ? nullptr : "complex, where cuBLAS is expected to be faster");
  if (why != nullptr) return Outcome::declined(why);
  if (!layout) return {.kernel = kDirectComplexKernel};
  const std::optional<Choice> choice = choose(panelAt(product, *layout, 0, nullptr).real);
  return choice ? Outcome{.choice = choice} : Outcome::declined("no kernel for this GPU");
}

// Whatever the size, a real type that has a kernel for one panel has one for all.
Choice choiceFor(const ComplexPanel& panel, const DeviceInfo& device, ThreadState& thread) {
  return choose(panel.real, device, thread).value();
}

int64_t scratchBytesOf(const ComplexProduct& product, const ComplexLayout& layout,
                       const DeviceInfo& device, ThreadState& thread) {
  int64_t realBytes = 0;
  for (int64_t index = 0; index < panelCount(product, layout); ++index) {
    const Choice choice = choiceFor(panelAt(product, layout, index, nullptr), device, thread);
    realBytes = std::max(realBytes, choice.scratch.bytes());
  }
  return layout.bytes() + realBytes;
}

cudaError_t runPanels(const ComplexProduct& product, const ComplexLayout& layout,
                      const Execution& execution, ThreadState& thread) {
  const Execution ofRealPlan{execution.device, execution.stream,
                             static_cast<char*>(execution.scratch) + layout.bytes()};
  for (int64_t index = 0; index < panelCount(product, layout); ++index) {
    const ComplexPanel panel = panelAt(product, layout, index, execution.scratch);
    const Choice choice = choiceFor(panel, execution.device, thread);
    cudaError_t error = launchExpansion(panel, execution);
    if (error == cudaSuccess) {
      error = runPlan(panel.real, panel.operands, choice.plan, choice.scratch, ofRealPlan);
    }
    if (error != cudaSuccess) return error;
  }
  return cudaSuccess;
}

Outcome run(ComplexProduct product, cudaStream_t stream, Workspace workspace,
            const DeviceInfo& device, ThreadState& thread) {
  const std::optional<ComplexLayout> layout = layoutIfExpanded(product);
  Outcome outcome = decide(product, layout, device, *thread.board,
                           [&](const Problem& real) { return choose(real, device, thread); });
  if (outcome.fate != Fate::served) return outcome;
  if (thread.board->settings().verifies) outcome.verdict = Verdict::unchecked;
  if (!layout) return afterLaunch(outcome, launchDirectComplex(product, {device, stream}));

  const Scratch scratch(scratchBytesOf(product, *layout, device, thread), workspace, stream,
                        device);
  if (!scratch.isAvailable()) {
    // Whatever is laid out under this limit fits the workspace, so it needs no third try.
    product.problem.scratchLimit = workspace.bytes;
    return run(product, stream, workspace, device, thread);
  }
  return afterLaunch(outcome,
                     runPanels(product, *layout, {device, stream, scratch.data()}, thread));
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
  const DeviceInfo* const device = currentDevice();
  if (device == nullptr) return about(problem, Outcome::declined(kNoGpuReason));
  ensureContext(*device);
  return about(problem, run(product, stream, workspace, *device, thread));
}

Outcome predictComplex(const ComplexProduct& product, const DeviceInfo& device,
                       const Switchboard& board) {
  return about(product.problem,
               decide(product, layoutIfExpanded(product), device, board,
                      [&](const Problem& real) { return board.choose(real, device); }));
}

}  // namespace switchblas
