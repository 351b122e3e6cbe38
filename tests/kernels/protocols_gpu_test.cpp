// Small runs that pass every barrier, for tools/sanitize-kernels and for builds with jitter. They
// pretend that the GPU has few SMs, so that persistent blocks take several tiles. None calls
// cuBLAS, some of whose kernels fault under the sanitizer.
#include "core/fp8_modes.hpp"
#include "core/scratch_layout.hpp"
#include "kernels/catalogue.hpp"
#include "kernels/fp8/fp8.hpp"
#include "kernels/grouped/grouped.hpp"
#include "kernels/run_plan.hpp"
#include "tests/kernels/case_runner.hpp"
#include "tests/kernels/kernel_trial.hpp"
#include "tests/support/catch.hpp"
#include "tools/harness/arena.hpp"
#include "tools/harness/blas_library.hpp"
#include "tools/harness/oracle.hpp"

using namespace switchblas;
using namespace switchblas::harness;
using namespace switchblas::test;

namespace {

constexpr int64_t kArenaBytes = 16 << 20;

DeviceInfo withFewSms(DeviceInfo device) {
  device.smCount = 2;
  return device;
}

}  // namespace

TEST_CASE("Each kernel is right through all its barriers", "[protocols][catalogue-protocols]") {
  const Gpu gpu;
  const DeviceInfo device = withFewSms(gpu.device());
  CaseRunner runner(gpu);
  const Execution execution{device, gpu.stream(), runner.plans().scratch().data()};
  const std::vector<int> kernels = selectedKernels(device);
  REQUIRE(!kernels.empty());
  for (const int kernel : kernels) {
    const KernelSpec& spec = kernelSpecs()[kernel];
    for (const Case& c : protocolCasesFor(kernel, device)) {
      const ScratchLayout layout = layOutScratch(c.problem, spec, c.plan).value();
      const auto multiply = [&](const Operands& operands) {
        check(runPlan(c.problem, operands, c.plan, layout, execution).error, spec.name);
      };
      CHECK(passes(spec.name + " | " + toString(c),
                   [&] { return runner.run(c, multiply, layout.bytes()); }));
    }
  }
}

TEST_CASE("Each FP8 mode is right through all its barriers", "[protocols][fp8-protocols]") {
  const Gpu gpu;
  const DeviceInfo device = withFewSms(gpu.device());
  const harness::Variant variant{
      .fp8 = GENERATE(Fp8Variant::squaresOfA, Fp8Variant::vectors, Fp8Variant::output)};
  // Squares on A leave B with vectors, so the other mode gets its kernels by an exchange.
  const bool exchanges = variant.fp8 == Fp8Variant::squaresOfA;
  Problem problem{.m = 400, .n = 144, .k = 1280, .layout = Layout::tn};
  setShapeType(problem, "fp8");
  Arena arena(gpu, kArenaBytes);
  Oracle oracle(gpu);
  Operands operands = arena.operandsFor(problem, variant).front();
  if (exchanges) std::swap(operands.scaleA, operands.scaleB);
  oracle.expect(problem, operands, variant);
  if constexpr (fp8::kIsBuilt) {
    const Catalogue& kernels = fp8::kernelsFor(fp8ModeOf(operands));
    for (size_t index = 0; index < kernels.specs.size() && device.codeSm() == 90; ++index) {
      const KernelSpec& spec = kernels.specs[index];
      if (spec.input != problem.input) continue;
      const Error error = oracle.errorOf([&](const Operands& given) {
        const GemmArgs args{problem, given, makeSchedule(problem, spec, {})};
        const Kernel& kernel = kernels.kernels[index];
        check(kernel.launch(kernel, spec, {args, device, gpu.stream()}), spec.name);
      });
      INFO(spec.name);
      CHECK(error.normwise < (variant.fp8 == Fp8Variant::output ? 0.04 : 0.004));
    }
  }
}

TEST_CASE("Grouped and complex calls are right through all their barriers",
          "[protocols][other-protocols]") {
  const Gpu gpu;
  Arena arena(gpu, kArenaBytes);
  Oracle oracle(gpu);
  const Layout layout = GENERATE(Layout::tn, Layout::nt);

  Problem groups{.m = 304, .n = 200, .k = 400, .batch = 2, .layout = layout, .pointerArrays = true};
  setShapeType(groups, "bf16");
  const Operands ofGroups = arena.operandsFor(groups).front();
  oracle.expect(groups, ofGroups);
  if constexpr (grouped::kIsBuilt) {
    const DeviceInfo device = withFewSms(gpu.device());
    const Group group{groups, ofGroups};
    const grouped::GroupTable table = grouped::tablesOf({&group, 1}).front();
    const DeviceBuffer scratch(grouped::scratchBytesOf(table));
    const auto multiply = [&](const Operands&) {
      check(grouped::launchTable(table, groups.input, groups.output,
                                 {device, gpu.stream(), scratch.data()}),
            grouped::kKernelName);
    };
    if (device.codeSm() == 90) CHECK(oracle.errorOf(multiply).normwise < 0.004);
  }

  const BlasLibrary library(gpu, BlasLibrary::Kind::switchblas);
  const Problem square{.m = 70, .n = 70, .k = 45, .layout = layout};
  const harness::Variant complex{.isComplex = true};
  Operands operands = arena.operandsFor(square, complex).front();
  operands.b = operands.a;
  oracle.expect(square, operands, complex);
  CHECK(oracle.errorOf(library.contender(square, complex)).normwise < 1e-6);
}
