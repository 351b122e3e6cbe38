#include "runtime/dispatch.hpp"

#include "kernels/run_plan.hpp"
#include "runtime/device.hpp"
#include "runtime/scratch.hpp"

namespace switchblas {
namespace {

bool isKnownToBe(const Scalar& scalar, double value) {
  return scalar.onDevice == nullptr && scalar.value == value;
}

// With no product to take, A and B must stay unread. k = 0 says so.
void dropEmptyProduct(Problem& problem, Operands& operands) {
  const bool hasInputs = operands.a.data != nullptr && operands.b.data != nullptr;
  if (problem.k > 0 && hasInputs && !isKnownToBe(operands.alpha, 0)) return;
  problem.k = 0;
  operands.a = operands.b = {};
}

bool changesNothing(const Problem& problem, const Operands& o) {
  const bool inPlace =
      o.c.data == o.d.data && o.c.ld == o.d.ld && o.c.batchStride == o.d.batchStride;
  return problem.k == 0 && isKnownToBe(o.beta, 1) && inPlace && o.bias.data == nullptr &&
         o.activation == Activation::none;
}

std::optional<Choice> choose(const Problem& problem, const DeviceInfo& device,
                             ThreadState& thread) {
  if (const Choice* cached = thread.plans.find(problem, device.ordinal)) return *cached;
  const auto& recorder = thread.board->settings().recorder;
  if (recorder && problem.k > 0) recorder->record(problem);
  const std::optional<Choice> choice = thread.board->choose(problem, device);
  if (choice) thread.plans.insert(problem, device.ordinal, *choice);
  return choice;
}

Outcome run(Call& call, const DeviceInfo& device, ThreadState& thread) {
  Problem& problem = call.problem;
  const Outcome outcome = thread.board->outcomeOf(problem, choose(problem, device, thread));
  if (outcome.fate != Fate::served) return outcome;

  const Choice& choice = *outcome.choice;
  const Scratch scratch(choice.scratch.bytes(), call.workspace, call.stream, device);
  if (!scratch.isAvailable()) {
    // Whatever is chosen under this limit fits the workspace, so it needs no third try.
    problem.scratchLimit = call.workspace.bytes;
    return run(call, device, thread);
  }

  const cudaError_t error = runPlan(problem, call.operands, choice.plan, choice.scratch,
                                    {device, call.stream, scratch.data()});
  if (error == cudaSuccess) return outcome;
  if (error == cudaErrorNoKernelImageForDevice) {
    return Outcome::declined("built for another GPU", problem);
  }
  Outcome failure = Outcome::failed(CUBLAS_STATUS_EXECUTION_FAILED, cudaGetErrorString(error));
  failure.problem = problem;
  return failure;
}

}  // namespace

Outcome dispatch(Call& call, ThreadState& thread) {
  dropEmptyProduct(call.problem, call.operands);
  if (changesNothing(call.problem, call.operands)) return Outcome::nothingToDo();
  setAlignments(call.problem, call.operands);
  const DeviceInfo* const device = currentDevice();
  if (device == nullptr) return Outcome::declined("no GPU with a CUDA 13 driver", call.problem);
  return run(call, *device, thread);
}

}  // namespace switchblas
