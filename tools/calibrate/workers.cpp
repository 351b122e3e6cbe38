#include "tools/calibrate/workers.hpp"

#include <cstdlib>
#include <iostream>

#include "core/one_row.hpp"
#include "kernels/catalogue.hpp"
#include "runtime/settings.hpp"
#include "tools/checker/case_runner.hpp"
#include "tools/harness/text.hpp"
#include "tools/tuner/sampler.hpp"

namespace switchblas::calibrate {
namespace {

// Throws if the GPU lacks the memory for a case.
std::string faultOf(int kernel, checker::CaseRunner& runner, const DeviceInfo& device) {
  const std::vector<checker::Case> cases = checker::casesFor(kernelSpecs()[kernel], kernel, device);
  if (cases.empty()) return "has no case that this card can run";
  for (const checker::Case& each : cases) {
    std::string findings;
    try {
      findings = runner.run(each);
    } catch (const harness::OutOfGpuMemory&) {
      throw;
    } catch (const std::runtime_error& error) {
      findings = std::string(" ") + error.what();
    }
    if (!findings.empty()) return "fails on " + toString(each) + ":" + findings;
  }
  return "";
}

}  // namespace

void say(std::string_view word, const std::string& rest) {
  std::cout << word << ' ' << harness::printable(rest) << '\n' << std::flush;
}

void checkKernels(std::span<const std::string> names) {
  const harness::Gpu gpu;
  checker::CaseRunner runner(gpu);
  say(kReady);
  for (const std::string& name : names) {
    const std::string fault = faultOf(kernelNamed(name), runner, gpu.device());
    if (!fault.empty()) return say(kFail, fault);
    say(kPass);
  }
}

std::vector<harness::Shape> sampleFor(const Selector& selector, size_t count) {
  constexpr size_t kOneWithBetaIn = 5;
  // One such shape would take the time of dozens, as large FP64 does on a card made for graphics.
  constexpr float kLongestMicroseconds = 10000;
  std::vector<harness::Shape> shapes = tuner::sampleShapes(count, 1);
  for (size_t index = 0; index < shapes.size(); ++index) {
    Problem& problem = shapes[index].problem;
    problem = asItRuns(problem);
    problem.readsC |= index % kOneWithBetaIn == 0;
  }
  std::erase_if(shapes, [&](const harness::Shape& shape) {
    const std::optional<Choice> choice = selector.choose(shape.problem);
    // FP8 has fast kernels only where a table is shipped.
    return !choice || isFp8(shape.problem.input) || choice->microseconds > kLongestMicroseconds;
  });
  return shapes;
}

void timeSample(const WorkFolder& folder, std::span<const KernelSpec> specs,
                const DeviceInfo& device, tuner::Stopwatch& stopwatch, double seconds,
                size_t count) {
  const Clock::time_point start = Clock::now();
  const auto dropped = std::make_shared<Table>(Table{device});
  dropped->dropped = loadTable(folder.rows())->dropped;
  const auto blame = [specs](const Problem& problem, const Plan& plan, const std::string& why) {
    say(kFail, specs[plan.kernel].name + " fails on " + toString(problem) + ": " + why);
    std::_Exit(0);  // or the parent would kill it in the middle of a write
  };
  std::string lastReport;
  const tuner::Campaign campaign{
      .specs = specs,
      .device = device,
      .tablePath = folder.rows(),
      .timingsPath = folder.timings(),
      .command = "switchblas calibrate",
      .rules = {.candidates = 32, .isThorough = false, .onGrossError = blame},
      .budgetSeconds = seconds,
      .secondsSpent = [&] { return std::chrono::duration<double>(Clock::now() - start).count(); },
      .progress = [](size_t done, size_t total) { say(kTimed, std::to_string(total - done)); },
      .report = [&](const std::string& text) { lastReport = text; }};
  std::vector<harness::Shape> shapes =
      sampleFor(Selector(specs, device, {.userTable = dropped}), count);
  say(kReady);
  const tuner::Outcome outcome = tuner::runCampaign(campaign, std::move(shapes), stopwatch);
  // As when another program holds the GPU's memory. The rest would be no fair sample.
  if (4 * outcome.failed > outcome.known + outcome.tuned.size()) {
    throw std::runtime_error(std::to_string(outcome.failed) + " shapes failed; " + lastReport);
  }
  say(kDone, std::to_string(outcome.left));
}

}  // namespace switchblas::calibrate
