// switchblas_differential: seeded random calls through the library's entry points, among guard
// bands and on a dirty workspace, most with hard data. Each result is held to FP64, to its equal
// rows and, for X times its transpose, to its mirror image. Where it must be exact cuBLAS gets the
// same call, and so must give the same bits. SYRK must leave its other triangle alone, and TRSM is
// held to its residual.
#include <switchblas/switchblas.h>

#include <charconv>
#include <cstdio>
#include <map>
#include <utility>

#include "kernels/catalogue.hpp"
#include "tests/differential/recipe.hpp"
#include "tests/kernels/kernel_trial.hpp"
#include "tools/checker/case_runner.hpp"

using namespace switchblas;
using namespace switchblas::checker;
using namespace switchblas::test;

namespace {

constexpr const char* kUsage =
    "usage: switchblas_differential [--seed N] [--first N] [--cases N] [--cublas 0|1]\n"
    "SWITCHBLAS_TEST_KERNELS=GLOB,... narrows the kernels that are forced.\n";
constexpr int kMaxFailures = 20;
constexpr int kSkipped = 77;

using Options = std::map<std::string_view, uint64_t>;

std::optional<Options> parseOptions(std::span<char*> words) {
  Options options{{"--seed", 1}, {"--first", 0}, {"--cases", 1000}, {"--cublas", 1}};
  for (; words.size() >= 2 && options.contains(words[0]); words = words.subspan(2)) {
    const std::string_view value = words[1];
    const auto [end, error] = std::from_chars(value.begin(), value.end(), options[words[0]]);
    if (error != std::errc{} || end != value.end()) return std::nullopt;
  }
  return words.empty() ? std::optional(options) : std::nullopt;
}

std::string commandFor(uint64_t seed, uint64_t number) {
  const char* const globs = std::getenv("SWITCHBLAS_TEST_KERNELS");
  return (globs == nullptr ? "" : std::string("SWITCHBLAS_TEST_KERNELS='") + globs + "' ") +
         program_invocation_name + " --seed " + std::to_string(seed) + " --first " +
         std::to_string(number) + " --cases 1";
}

class Tester {
 public:
  const DeviceInfo& device() const { return gpu_.device(); }
  uint64_t comparedWithCublas() const { return compared_; }

  // What went wrong, in words; empty if nothing did.
  std::string run(CallRecipe recipe, bool asksCublas) {
    if (recipe.runsItsPlan) return runner_.run(recipe.testCase);
    if (std::exchange(forced_, recipe.forced) != recipe.forced) {
      switchblasSetKernel(forced_ == nullptr ? nullptr : forced_->name.c_str());
    }
    caller_.use(gpu_.stream(), {runner_.plans().scratch().data(), recipe.workspaceBytes});
    const std::string findings = attempt(recipe);
    if (status_ != CUBLAS_STATUS_SUCCESS) return " status " + std::to_string(status_);
    if (!findings.empty()) return lastPlan() + findings;
    if (!asksCublas || !bindsCublas(recipe)) return {};

    recipe.route.toCublas = true;
    const std::string theirs = attempt(recipe);
    if (status_ != CUBLAS_STATUS_SUCCESS) return {};  // it covers less than we do
    ++compared_;
    return theirs.empty() ? "" : " we match FP64, but cuBLAS does not:" + theirs;
  }

 private:
  std::string attempt(const CallRecipe& recipe) {
    const auto multiply = [&](Operands operands) {
      if (recipe.hasHalfScalars) operands.scalarType = DataType::f16;
      status_ =
          caller_.call(recipe.testCase.problem, operands, recipe.route, recipe.testCase.imaginary);
    };
    return runner_.run(recipe.testCase, multiply, recipe.workspaceBytes);
  }

  static std::string lastPlan() {
    switchblasChoice_t choice{sizeof choice};
    if (switchblasGetLastChoice(&choice) != CUBLAS_STATUS_SUCCESS) return {};
    return std::string(" ") + choice.kernel + " " + choice.reduction + "/" +
           std::to_string(choice.splitK) + ":";
  }

  harness::Gpu gpu_;
  CaseRunner runner_{gpu_};
  Caller caller_{gpu_.stream()};
  const KernelSpec* forced_ = nullptr;
  cublasStatus_t status_ = CUBLAS_STATUS_SUCCESS;
  uint64_t compared_ = 0;
};

int runCases(const Options& options) {
  Tester tester;
  const std::vector<int> kernels = plainKernels(tester.device());
  if (kernels.empty())
    throw std::runtime_error("SWITCHBLAS_TEST_KERNELS leaves no kernel to force");

  const uint64_t seed = options.at("--seed");
  uint64_t done = 0;
  uint64_t hard = 0;
  int failures = 0;
  for (; done < options.at("--cases") && failures < kMaxFailures; ++done) {
    const uint64_t number = options.at("--first") + done;
    const CallRecipe recipe = drawRecipe(seed, number, kernels, tester.device());
    hard += recipe.testCase.variant.hard ? 1 : 0;
    const auto attempt = [&] { return tester.run(recipe, options.at("--cublas") != 0); };
    if (!passes(commandFor(seed, number) + " | " + toString(recipe), attempt)) ++failures;
  }
  std::printf("%lu cases, %lu with hard data and %lu also against cuBLAS: %d failed\n", done, hard,
              tester.comparedWithCublas(), failures);
  return failures == 0 ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) try {
  const std::optional<Options> options = parseOptions({argv + 1, argv + argc});
  if (!options) {
    std::fputs(kUsage, stderr);
    return 2;
  }
  if (!harness::hasGpu()) {
    std::puts("Skipped: these tests need a GPU.");
    return kSkipped;
  }
  setenv("SWITCHBLAS_TEST_SECONDS", "20", 0);  // cuBLAS is slow to load its kernels
  switchblasSetFallback(SWITCHBLAS_FALLBACK_NEVER);
  return runCases(*options);
} catch (const std::exception& error) {
  std::fprintf(stderr, "switchblas_differential: %s\n", error.what());
  return 1;
}
