#include "runtime/launcher.hpp"

#include <utility>

#include "kernels/catalogue.hpp"
#include "methods/methods.hpp"
#include "runtime/refusals.hpp"

namespace switchblas {
namespace {

// After a failure it passes over the steps that are left.
class LaunchingSteps final : Steps {
 public:
  LaunchingSteps(const Chooser& chooser, cudaStream_t stream, std::span<char> scratch)
      : chooser_(chooser), execution_{chooser.device(), stream}, free_(scratch) {}

  const RunResult& result() const { return result_; }

  void run(const Call& call, const Recipe& recipe) {
    const Plan& plan = recipe.plan;
    if (plan.hasKernel() && isKnownToBeRefused(plan, execution_.stream)) {
      result_.error = cudaErrorInvalidClusterSize;
      return;
    }
    const std::span<char> freeBefore = free_;
    expand(call, recipe, *this);
    free_ = freeBefore;
    if (plan.hasKernel()) noteRefusal(plan, execution_.stream, result_.error);
  }

 private:
  bool hasFailed() const { return result_.error != cudaSuccess; }

  void note(cudaError_t error, bool writesD) {
    result_ = {error, result_.changedD || (writesD && error == cudaSuccess)};
  }

  // A method that asks for more than it told the Tally must not reach the program's memory.
  void* scratch(int64_t bytes) override {
    if (bytes <= std::ssize(free_)) {
      return std::exchange(free_, free_.subspan(static_cast<size_t>(bytes))).data();
    }
    if (!hasFailed()) note(cudaErrorMemoryAllocation, false);
    return nullptr;
  }

  void pass(const Pass& pass) override {
    if (hasFailed()) return;
    note(std::visit([this](const auto& each) { return launchPass(each, execution_); }, pass),
         writesD(pass));
  }

  void kernel(const Plan& plan, const GemmArgs& args) override {
    if (hasFailed()) return;
    const Kernel& kernel = kernelAt(plan.kernel);
    const KernelSpec& spec = kernelSpecs()[static_cast<size_t>(plan.kernel)];
    note(kernel.launch(kernel, spec, {args, execution_.device, execution_.stream}),
         plan.reduction != Reduction::twoPass);
  }

  // Earlier parts may have written D, so one that is refused gets its second try here.
  void gemm(const Call& part, const Problem& like) override {
    if (hasFailed()) return;
    const bool changedBefore = std::exchange(result_.changedD, false);
    const Choice choice = chooser_.choose(like).value();
    run(part, choice);
    if (wasRefused(result_)) {
      Problem narrowed = like;
      narrowed.withoutClusters = true;
      narrowed.scratchLimit = choice.scratch.bytes();
      if (const std::optional<Choice> second = chooser_.choose(narrowed)) {
        result_ = {};
        run(part, *second);
      }
    }
    result_.changedD |= changedBefore;
  }

  const Chooser& chooser_;
  const Execution execution_;
  std::span<char> free_;  // the scratch memory that no step holds
  RunResult result_;
};

}  // namespace

RunResult launch(const Call& call, const Recipe& recipe, const Chooser& chooser,
                 cudaStream_t stream, std::span<char> scratch) {
  LaunchingSteps steps(chooser, stream, scratch);
  steps.run(call, recipe);
  return steps.result();
}

}  // namespace switchblas
