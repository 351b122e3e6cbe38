#include "runtime/dispatch.hpp"

#include <utility>

#include "core/fp8_modes.hpp"
#include "core/own_transpose.hpp"
#include "kernels/run_plan.hpp"
#include "runtime/device.hpp"
#include "runtime/fp8_dispatch.hpp"
#include "runtime/memory/scratch.hpp"
#include "runtime/refusals.hpp"
#include "runtime/verifier.hpp"

namespace switchblas {
namespace {

bool isKnownToBe(const Scalar& scalar, double value) {
  return scalar.onDevice == nullptr && scalar.value == value;
}

bool hasInputs(const Operands& o) { return o.a.data != nullptr && o.b.data != nullptr; }

// An alpha on the device may turn out to be 0, which makes null inputs legal.
bool lacksInputs(const Problem& problem, const Operands& o) {
  return problem.k > 0 && !hasInputs(o) && o.alpha.onDevice == nullptr && o.alpha.value != 0;
}

// With no product to take, A and B must stay unread. k = 0 says so.
void dropEmptyProduct(Problem& problem, Operands& operands) {
  if (problem.k > 0 && hasInputs(operands) && !isKnownToBe(operands.alpha, 0)) return;
  problem.k = 0;
  operands.a = operands.b = {};
  operands.scaleA = operands.scaleB = {};
}

bool changesNothing(const Problem& problem, const Operands& o) {
  const bool inPlace =
      o.c.data == o.d.data && o.c.ld == o.d.ld && o.c.batchStride == o.d.batchStride;
  return problem.k == 0 && isKnownToBe(o.beta, 1) && inPlace && o.bias.data == nullptr &&
         o.activation == Activation::none;
}

// Empty if the plan could not run, and the call has been narrowed for another try.
std::optional<Outcome> attempt(Call& call, const DeviceInfo& device, ThreadState& thread) {
  Problem& problem = call.problem;
  const std::optional<Choice> chosen = choose(problem, device, thread);
  Outcome outcome = call.isPart && chosen
                        ? Outcome::served(problem, *chosen)
                        : thread.board->outcomeOf(problem, chosen, call.staysHere);
  if (outcome.fate != Fate::served) return outcome;
  const Choice& choice = *outcome.choice;

  RunResult result{cudaErrorInvalidClusterSize};
  if (!isKnownToBeRefused(choice.plan, call.stream)) {
    const Scratch scratch(choice.scratch.bytes(), call.workspace, call.stream, device);
    if (!scratch.isAvailable()) {
      problem.scratchLimit = scratch.bytesAtHand();
      // cuBLAS would use the workspace, which other graphs may share.
      call.staysHere |= scratch.isForGraph();
      return std::nullopt;
    }
    std::optional<Verifier> verifier;
    if (thread.board->settings().verifies && !call.isPart) {
      verifier.emplace(call, device, thread.askCublas);
    }
    result = runPlan(problem, call.operands, choice.plan, choice.scratch,
                     {device, call.stream, scratch.data()});
    if (result.error == cudaSuccess && verifier) outcome.verdict = verifier->judge(choice.plan);
    noteRefusal(choice.plan, call.stream, result.error);
  }
  if (wasRefused(result) && !std::exchange(problem.withoutClusters, true)) return std::nullopt;
  return afterLaunch(outcome, result);
}

Outcome run(Call& call, const DeviceInfo& device, ThreadState& thread) {
  for (;;) {
    if (std::optional<Outcome> outcome = attempt(call, device, thread)) return *outcome;
  }
}

}  // namespace

const DeviceInfo* enterDevice() {
  const DeviceInfo* const device = currentDevice();
  if (device == nullptr) return nullptr;
  ensureContext(*device);
  releaseScratchOfDeadGraphs(*device);
  return device;
}

std::optional<Choice> choose(const Problem& problem, const DeviceInfo& device,
                             ThreadState& thread) {
  if (const Choice* cached = thread.plans.find(problem, device.ordinal)) return *cached;
  const auto& recorder = thread.board->settings().recorder;
  if (recorder && problem.k > 0) recorder->record(asFiled(problem));
  const std::optional<Choice> choice = thread.board->choose(problem, device);
  if (choice) thread.plans.insert(problem, device.ordinal, *choice);
  return choice;
}

Outcome afterLaunch(const Outcome& served, const RunResult& result) {
  if (result.error == cudaSuccess) return served;
  const char* const why = result.error == cudaErrorNoKernelImageForDevice
                              ? "built for another GPU"
                              : cudaGetErrorString(result.error);
  Outcome outcome = wasRefused(result) ? Outcome::declined(why, served.flops)
                                       : Outcome::failed(CUBLAS_STATUS_EXECUTION_FAILED, why);
  outcome.problem = served.problem;
  return outcome;
}

Outcome dispatch(Call& call, ThreadState& thread) {
  if (lacksInputs(call.problem, call.operands)) return Outcome::invalid("A or B is null");
  dropEmptyProduct(call.problem, call.operands);
  const bool isPlain = fp8ModeOf(call.operands) == Fp8Mode::plain;
  if (isPlain && changesNothing(call.problem, call.operands)) return Outcome::nothingToDo();
  setAlignments(call.problem, call.operands);
  call.staysHere |= thread.cublasRefused || needsOurSymmetry(call.problem, call.operands);

  const DeviceInfo* const device = enterDevice();
  if (device == nullptr) return Outcome::declined(kNoGpuReason, call.problem);
  const Outcome outcome =
      isPlain ? run(call, *device, thread) : runFp8Mode(call, *device, *thread.board);
  if (outcome.fate == Fate::forwarded) leaveToCublas(call.workspace, call.stream);
  return outcome;
}

}  // namespace switchblas
