#include "runtime/dispatch.hpp"

#include <algorithm>
#include <utility>

#include "core/legality.hpp"
#include "core/normalise.hpp"
#include "core/own_transpose.hpp"
#include "heuristics/decide.hpp"
#include "kernels/catalogue.hpp"
#include "kernels/parts/capture.hpp"
#include "kernels/symmetric/listed_grams.hpp"
#include "runtime/device.hpp"
#include "runtime/immortal.hpp"
#include "runtime/launcher.hpp"
#include "runtime/memory/scratch.hpp"
#include "runtime/refusals.hpp"
#include "runtime/stream_turns.hpp"
#include "runtime/verifier.hpp"

namespace switchblas {
namespace {

// The thread's cached choice, or else the selector's, for which the problem is also recorded.
class CachedChooser final : public Chooser {
 public:
  CachedChooser(const DeviceInfo& device, ThreadState& thread) : device_(device), thread_(thread) {}

  std::optional<Choice> choose(const Problem& problem) const override {
    if (const Choice* cached = thread_.plans.find(problem, device_)) return *cached;
    const std::optional<Choice> choice = thread_.board->choose(problem, device_);
    const auto& recorder = thread_.board->settings().recorder;
    // What no kernel covers cannot be tuned.
    if (recorder && problem.k > 0 && whyFp8ModeIsUncovered(problem) == nullptr) {
      recorder->record(asFiled(problem));
    }
    if (choice) thread_.plans.insert(problem, device_, *choice);
    return choice;
  }

  const DeviceInfo& device() const override { return device_; }
  bool isBatchInvariant() const override { return thread_.board->settings().batchInvariant; }

 private:
  const DeviceInfo& device_;
  ThreadState& thread_;
};

Normalised normaliseUnder(const Settings& settings, Call& call) {
  if (settings.scratchLimit) call.problem.scratchLimit = *settings.scratchLimit;
  return normalise(call, pinsThePlan(settings));
}

Outcome outcomeOf(Normalised withoutWork) {
  return withoutWork == Normalised::lacksInputs ? Outcome::invalid("A or B is null")
                                                : Outcome::nothingToDo();
}

Outcome outcomeOf(const Decision& decision, const Problem& problem) {
  if (decision.whyCublas == nullptr) {
    return Outcome::served(problem, decision.shown, decision.scratchBytes);
  }
  Outcome outcome = Outcome::declined(decision.whyCublas, problem);
  outcome.isForSpeed = decision.isForSpeed;
  return outcome;
}

Outcome outcomeOf(const RunResult& failure, const Problem& problem) {
  const char* const why = failure.error == cudaErrorNoKernelImageForDevice
                              ? "built for another GPU"
                              : cudaGetErrorString(failure.error);
  if (wasRefused(failure)) return Outcome::declined(why, problem);
  Outcome outcome = Outcome::failed(CUBLAS_STATUS_EXECUTION_FAILED, why);
  outcome.problem = problem;
  return outcome;
}

// Plans are chosen, and persistent kernels launched, as on a card with only that many SMs.
const DeviceInfo& narrowedTo(int smTarget, const DeviceInfo& device, ThreadState& thread) {
  constexpr int kFewestSms = 2;  // a pair of blocks
  thread.fewerSms = device;
  thread.fewerSms.smCount = std::max(smTarget, kFewestSms);
  return thread.fewerSms;
}

int64_t scratchLimitOf(const ThreadState& thread) {
  return thread.board->settings().scratchLimit.value_or(kDefaultScratchLimit);
}

// cuBLAS's status. Empty, with nothing written, if the first pass cannot run.
std::optional<cublasStatus_t> forwardAndMirror(const Call& call, cudaStream_t stream,
                                               Workspace workspace, const DeviceInfo& device,
                                               const ThreadState& thread) {
  const int64_t bytes = flagBytesOfListedGrams(call.problem, device);
  if (bytes > call.problem.scratchLimit) return std::nullopt;
  // Not from the workspace, which cuBLAS may overwrite.
  const Scratch flags(bytes, {.handle = workspace.handle}, stream, device, scratchLimitOf(thread));
  const GemmArgs args{call.problem, call.operands};
  const Launch launch{args, device, stream};
  if (!flags.isAvailable() || launchCheckOfListedGrams(flags.data(), launch) != cudaSuccess) {
    return std::nullopt;
  }
  leaveToCublas(workspace, stream);
  const cublasStatus_t status = thread.askCublas();
  if (status != CUBLAS_STATUS_SUCCESS) return status;
  const cudaError_t error = launchMirrorOfListedGrams(flags.data(), launch);
  // Without the pass, D is still cuBLAS's answer.
  return error == cudaSuccess || wasRefused({error}) ? status : CUBLAS_STATUS_EXECUTION_FAILED;
}

// A graph is replayed later, in company that its capture says nothing of.
void makeRoomForOtherStreams(Decision& decision, cudaStream_t stream, const DeviceInfo& device) {
  const std::optional<int> kernel = decision.choice.kernelSideBySide;
  unsigned long long id = 0;
  if (!kernel || capturePointOf(stream) || cudaStreamGetId(stream, &id) != cudaSuccess) return;
  auto& turns = immortal<std::array<StreamTurns, kMaxDevices>>();
  if (!turns[static_cast<size_t>(device.ordinal)].note(id)) return;
  decision.choice.plan.kernel = *kernel;
  decision.choice.spec = &kernelSpecs()[static_cast<size_t>(*kernel)];
  decision.shown = decision.choice;
}

// A try that finds no memory, or whose launch is refused, narrows the call for the next.
Outcome run(Call& call, cudaStream_t stream, Workspace workspace, const DeviceInfo& device,
            ThreadState& thread) {
  const CachedChooser chooser(device, thread);
  for (;;) {
    Decision decision = decide(call, chooser, thread.board->insists());
    if (decision.isForSpeed && mayListGrams(call.problem, call.operands)) {
      Outcome outcome = outcomeOf(decision, call.problem);
      outcome.ofCublas = forwardAndMirror(call, stream, workspace, device, thread);
      if (outcome.ofCublas) return outcome;
      call.staysHere = true;
      continue;
    }
    if (decision.whyCublas != nullptr) return outcomeOf(decision, call.problem);
    makeRoomForOtherStreams(decision, stream, device);
    const Scratch scratch(decision.scratchBytes, workspace, stream, device, scratchLimitOf(thread));
    if (!scratch.isAvailable()) {
      limitScratch(call, scratch.bytesAtHand());
      // cuBLAS would use the workspace, which other graphs may share.
      call.staysHere |= scratch.isForGraph();
      continue;
    }
    std::optional<Verifier> verifier;
    if (thread.board->settings().verifies) verifier.emplace(call, stream, device, thread.askCublas);
    const RunResult result =
        launch(call, decision.choice, chooser, stream,
               {static_cast<char*>(scratch.data()), static_cast<size_t>(decision.scratchBytes)});
    if (result.error == cudaSuccess) {
      Outcome outcome = outcomeOf(decision, call.problem);
      if (verifier) outcome.verdict = verifier->judge(decision.shown.plan);
      return outcome;
    }
    if (!wasRefused(result) || std::exchange(call.problem.withoutClusters, true)) {
      return outcomeOf(result, call.problem);
    }
  }
}

}  // namespace

Outcome dispatch(Call& call, cudaStream_t stream, Workspace workspace, ThreadState& thread) {
  const Normalised normalised = normaliseUnder(thread.board->settings(), call);
  if (normalised != Normalised::hasWork) return outcomeOf(normalised);
  call.staysHere |= thread.cublasRefused;

  const DeviceInfo* const device = currentDevice();
  if (device == nullptr) return Outcome::declined(kNoGpuReason, call.problem);
  ensureContext(*device);
  releaseScratchOfDeadGraphs(*device);
  const bool isNarrowed = call.smTarget > 0 && call.smTarget < device->smCount;
  Outcome outcome = run(call, stream, workspace,
                        isNarrowed ? narrowedTo(call.smTarget, *device, thread) : *device, thread);
  if (!thread.board->settings().censusFolder.empty()) {
    outcome.place = {device->ordinal, capturePointOf(stream).has_value(), call.staysHere};
  }
  return outcome;
}

Outcome predict(Call& call, const DeviceInfo& device, const Switchboard& board) {
  const Normalised normalised = normaliseUnder(board.settings(), call);
  if (normalised != Normalised::hasWork) return outcomeOf(normalised);
  return outcomeOf(decide(call, board.selectorFor(device), board.insists()), call.problem);
}

}  // namespace switchblas
