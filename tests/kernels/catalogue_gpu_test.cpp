// Every kernel of the catalogue against FP64, element by element, and against cuBLAS's error.
#include <cmath>
#include <cstdio>
#include <sstream>

#include "core/integer_math.hpp"
#include "kernels/catalogue.hpp"
#include "methods/methods.hpp"
#include "tests/kernels/kernel_trial.hpp"
#include "tests/support/catch.hpp"
#include "tools/checker/case_runner.hpp"
#include "tools/harness/arena.hpp"
#include "tools/harness/blas_library.hpp"
#include "tools/harness/oracle.hpp"

using namespace switchblas;
using namespace switchblas::checker;
using namespace switchblas::harness;
using namespace switchblas::test;

namespace {

constexpr int kMaxFailuresPerKernel = 3;

class CatalogueTrial {
 public:
  const DeviceInfo& device() const { return gpu_.device(); }

  // Prints PASS or SKIP, or the kernel's first few failures.
  bool passesAll(int kernel) {
    const KernelSpec& spec = kernelSpecs()[kernel];
    if (!isChecked(spec)) {
      std::printf("SKIP %s | is checked by switchblas_gpu_tests '[residues]'\n", spec.name.c_str());
      return true;
    }
    const std::vector<Case> cases = casesFor(spec, kernel, device());
    int failures = 0;
    std::string_view lastFailed;
    for (const Case& testCase : cases) {
      // The same variant in another layout or type would only use up the lines.
      if (testCase.variant.name == lastFailed) continue;
      if (passes(spec.name + " | " + toString(testCase), [&] { return runner_.run(testCase); })) {
        continue;
      }
      lastFailed = testCase.variant.name;
      if (++failures == kMaxFailuresPerKernel) break;
    }
    if (failures > 0 || cases.empty()) return false;
    // tests/api holds the others to cuBLAS.
    if (spec.isPlain() && !matchesCublas(spec, kernel)) return false;
    std::printf("PASS %s | %zu cases\n", spec.name.c_str(), cases.size());
    return true;
  }

 private:
  // On one shape for all kernels that can take it, so that cuBLAS loads few kernels of its own.
  bool matchesCublas(const KernelSpec& spec, int kernel) {
    Problem problem = problemFor(spec, {256, 256, 128});
    problem.batch = ceilDiv(Oracle::kSamples, problem.m * problem.n);
    // cuBLAS is sure to take integers only as TN, and they must be exact whatever it does.
    const bool needsRival = problem.output != DataType::i32;
    const Operands operands = arena_.operandsFor(problem).front();
    oracle_.expect(problem, operands);
    const double rival = needsRival ? oracle_.errorOf(cublas_.contender(problem)).normwise : 0;
    return passes(spec.name + " | " + toString(problem) + " | against cuBLAS", [&] {
      const Plan plan{.kernel = kernel, .method = methodOf(spec)};
      const double error = oracle_.errorOf(runner_.plans().contender(problem, plan)).normwise;
      std::ostringstream failure;
      if (!isAcceptable(problem, error, rival)) failure << " error " << error << ", its " << rival;
      return failure.str();
    });
  }

  Gpu gpu_;
  CaseRunner runner_{gpu_};
  BlasLibrary cublas_{gpu_, BlasLibrary::Kind::cublas};
  Arena arena_{gpu_, 16 << 20};
  Oracle oracle_{gpu_};
};

}  // namespace

TEST_CASE("Every kernel is right on the shapes that its spec makes hard", "[catalogue]") {
  CatalogueTrial trial;
  const std::vector<int> kernels = selectedKernels(trial.device());
  REQUIRE(!kernels.empty());
  int failedKernels = 0;
  for (const int kernel : kernels) failedKernels += trial.passesAll(kernel) ? 0 : 1;
  CHECK(failedKernels == 0);
}

TEST_CASE("The inspector notices an unequal twin and mirror image", "[inspector]") {
  const Gpu gpu;
  Inspector inspector(gpu);
  constexpr int kSide = kPeriod + 2;
  const Problem problem{.m = kSide, .n = kSide};
  const DeviceBuffer buffer(sizeof(float) * kSide * kSide);
  const auto findingsWithNegativeZeroAt = [&](int row, int column) {
    std::vector<float> values(size_t{kSide} * kSide);
    values[row + column * kSide] = -0.0F;
    gpu.upload(buffer.data(), values);
    inspector.compareTwins(problem, {buffer.data(), kSide},
                           {.holder = Holder::mirrored, .loneLine = 5}, true);
    return inspector.takeFindings();
  };
  CHECK(findingsWithNegativeZeroAt(4, 4).empty());
  CHECK(findingsWithNegativeZeroAt(kPeriod, kPeriod).starts_with(" 1 differ from an equal row"));
  CHECK(findingsWithNegativeZeroAt(3, 4).find("2 from their mirror") != std::string::npos);
}

TEST_CASE("The inspector notices an unknown that misses its equation", "[inspector]") {
  const Gpu gpu;
  Inspector inspector(gpu);
  const DeviceBuffer buffer(32);
  float* const values = buffer.data<float>();
  const Operands operands{.a = {values, 2}, .c = {values + 4, 2}, .d = {values + 6, 2}};
  const auto findingsFor = [&](float last) {
    gpu.upload(values, std::vector<float>{2, 3, NAN, 4, 10, 43, 5, last});
    inspector.judgeAndErase(trsmOf(DataType::f32, 2, 1, 0), operands, Accuracy::typical);
    return inspector.takeFindings();
  };
  CHECK(findingsFor(7).empty());
  CHECK(findingsFor(7.001F).find("1 wrong") != std::string::npos);
}

TEST_CASE("The inspector notices a wrong element and a stray write", "[inspector]") {
  const Gpu gpu;
  Inspector inspector(gpu);
  const Problem problem{.m = 1, .n = 1, .k = 1};
  const DeviceBuffer buffer(32);
  float* const values = buffer.data<float>();
  const Operands operands{.a = {values, 1}, .b = {values + 1, 1}, .d = {values + 2, 1}};
  const auto findingsFor = [&](float product) {
    gpu.upload(values, std::vector<float>{2, 3, product, 0});
    inspector.judgeAndErase(problem, operands, Accuracy::typical);
    return inspector.takeFindings();
  };
  CHECK(findingsFor(6).empty());
  CHECK(findingsFor(6.001F).find("1 wrong") != std::string::npos);
  inspector.compare(Damage::aroundD, values, nullptr, 16);
  CHECK(inspector.takeFindings().find("12 bytes written around D") != std::string::npos);
}
