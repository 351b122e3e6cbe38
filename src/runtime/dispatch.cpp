#include "runtime/dispatch.hpp"

#include <utility>

#include "core/fp8_modes.hpp"
#include "kernels/run_plan.hpp"
#include "runtime/device.hpp"
#include "runtime/fp8_dispatch.hpp"
#include "runtime/memory/scratch.hpp"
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

// Stores by TMA round alpha and the bias together, and other stores round them apart. Which of them
// runs depends on the sizes, unless D counts as too odd for TMA.
void keepToOneWayOfStoring(Problem& problem, const Operands& operands) {
  if (isKnownToBe(operands.alpha, 1)) return;
  problem.alignC = std::min<uint8_t>(problem.alignC, kFullAlignment / 2);
}

bool changesNothing(const Problem& problem, const Operands& o) {
  const bool inPlace =
      o.c.data == o.d.data && o.c.ld == o.d.ld && o.c.batchStride == o.d.batchStride;
  return problem.k == 0 && isKnownToBe(o.beta, 1) && inPlace && o.bias.data == nullptr &&
         o.activation == Activation::none;
}

Outcome run(Call& call, const DeviceInfo& device, ThreadState& thread) {
  Problem& problem = call.problem;
  const std::optional<Choice> chosen = choose(problem, device, thread);
  Outcome outcome = call.isPart && chosen ? Outcome::served(problem, *chosen)
                                          : thread.board->outcomeOf(problem, chosen);
  if (outcome.fate != Fate::served) return outcome;

  const Choice& choice = *outcome.choice;
  const Scratch scratch(choice.scratch.bytes(), call.workspace, call.stream, device);
  if (!scratch.isAvailable()) {
    // Whatever is chosen under this limit fits the workspace, so it needs no third try.
    problem.scratchLimit = call.workspace.bytes;
    return run(call, device, thread);
  }

  std::optional<Verifier> verifier;
  if (thread.board->settings().verifies && !call.isPart) {
    verifier.emplace(call, device, std::exchange(thread.askCublas, nullptr));
  }
  const cudaError_t error = runPlan(problem, call.operands, choice.plan, choice.scratch,
                                    {device, call.stream, scratch.data()});
  if (error == cudaSuccess && verifier) outcome.verdict = verifier->judge(choice.plan);
  return afterLaunch(outcome, error);
}

}  // namespace

std::optional<Choice> choose(const Problem& problem, const DeviceInfo& device,
                             ThreadState& thread) {
  if (const Choice* cached = thread.plans.find(problem, device.ordinal)) return *cached;
  const auto& recorder = thread.board->settings().recorder;
  if (recorder && problem.k > 0) recorder->record(problem);
  const std::optional<Choice> choice = thread.board->choose(problem, device);
  if (choice) thread.plans.insert(problem, device.ordinal, *choice);
  return choice;
}

Outcome afterLaunch(const Outcome& served, cudaError_t error) {
  if (error == cudaSuccess) return served;
  Outcome outcome =
      error == cudaErrorNoKernelImageForDevice
          ? Outcome::declined("built for another GPU", served.flops)
          : Outcome::failed(CUBLAS_STATUS_EXECUTION_FAILED, cudaGetErrorString(error));
  outcome.problem = served.problem;
  return outcome;
}

Outcome dispatch(Call& call, ThreadState& thread) {
  if (lacksInputs(call.problem, call.operands)) return Outcome::invalid("A or B is null");
  dropEmptyProduct(call.problem, call.operands);
  const bool isPlain = fp8ModeOf(call.operands) == Fp8Mode::plain;
  if (isPlain && changesNothing(call.problem, call.operands)) return Outcome::nothingToDo();
  setAlignments(call.problem, call.operands);
  if (thread.board->settings().batchInvariant) keepToOneWayOfStoring(call.problem, call.operands);
  const DeviceInfo* const device = currentDevice();
  if (device == nullptr) return Outcome::declined(kNoGpuReason, call.problem);
  ensureContext(*device);
  return isPlain ? run(call, *device, thread) : runFp8Mode(call, *device, *thread.board);
}

}  // namespace switchblas
