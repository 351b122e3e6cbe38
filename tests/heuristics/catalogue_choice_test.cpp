// The selector on the real catalogue and the shipped tables.
#include "core/legality.hpp"
#include "core/typical_call.hpp"
#include "heuristics/decide.hpp"
#include "kernels/catalogue.hpp"
#include "methods/accuracy_rules.hpp"
#include "tests/heuristics/fixtures.hpp"
#include "tests/support/catch.hpp"

namespace switchblas::test {
namespace {

const KernelSpec& specOf(const Plan& plan) {
  return kernelSpecs()[static_cast<size_t>(plan.kernel)];
}

TEST_CASE("Every shipped row names a kernel of the catalogue, and is what runs", "[selector]") {
  REQUIRE(shippedTables().size() >= 2);
  for (const Table& table : shippedTables()) {
    const Selector selector(kernelSpecs(), table.device);
    for (const TableRow& row : table.rows) {
      const std::string_view name = table.kernelOf(row);
      CAPTURE(table.device.name, toString(row.problem), name);
      Plan plan = row.plan;
      if (plan.hasKernel()) {
        const std::optional<int> kernel = findKernel(kernelSpecs(), name);
        REQUIRE(kernel.has_value());
        plan.kernel = *kernel;
      }
      REQUIRE(isAccurateEnough(kernelSpecs(), plan, row.problem));
      const Choice choice = selector.choose(row.problem).value();
      REQUIRE((choice.source == Source::shippedTable && choice.plan == plan));
    }
  }
}

TEST_CASE("A bare row's kernel is not lent to a call that would slow it", "[selector]") {
  const EpilogueKind epilogue =
      GENERATE(EpilogueKind::none, EpilogueKind::bias, EpilogueKind::biasGelu);
  int lenders = 0;
  for (const Table& table : shippedTables()) {
    const Selector selector(kernelSpecs(), table.device);
    for (const TableRow& row : table.rows) {
      Problem fused = row.problem;
      fused.readsC = epilogue == EpilogueKind::none;
      fused.epilogue = epilogue;
      const Choice bare = selector.choose(row.problem).value();
      if (bare.spec == nullptr || !isSlowedByEpilogue(*bare.spec, bare.plan, fused)) continue;
      ++lenders;
      CAPTURE(table.device.name, toString(fused));
      const Choice choice = selector.choose(fused).value();
      CHECK((choice.source == Source::model ||
             !isSlowedByEpilogue(*choice.spec, choice.plan, fused)));
    }
  }
  CHECK(lenders > 0);
}

TEST_CASE("Large FP32 and TF32 are packed as f16, unless that is turned off", "[selector]") {
  const int64_t side = GENERATE(8192, 8200);
  const Problem problem = shapeOf(GENERATE("f32", "tf32"), Layout::nn, side, side, side);
  const auto methodUnder = [&](const SelectorOptions& options) {
    return Selector(kernelSpecs(), h100(), options).choose(problem).value().plan.method;
  };
  CHECK(methodUnder({}) == MethodId::f16Pair);
  CHECK(methodUnder({.withoutPairs = true}) == MethodId::direct);
}

TEST_CASE("Each Hopper card serves the triangular and thin calls that win", "[selector]") {
  const Selector selector(kernelSpecs(),
                          describedDevice(GENERATE("h100", "h200", "h100-pcie")).value());
  const auto isServed = [&](Problem problem, Operation operation, Form form = Form::real) {
    problem.operation = operation;
    problem.form = form;
    setTightAlignments(problem);
    return decide(TypicalCall(problem).call(), selector, false).whyCublas == nullptr;
  };
  CHECK(isServed(shapeOf("f32", Layout::nt, 5000, 5000, 4400), Operation::syrk));
  CHECK(isServed(shapeOf("f32", Layout::nn, 5000, 4400, 5000), Operation::trsm));
  CHECK(isServed(shapeOf("f64", Layout::nn, 4, 1 << 29, 4), Operation::gemm, Form::complex));
  CHECK(isServed(shapeOf("f64", Layout::nn, 20000, 20000, 20000), Operation::gemm, Form::complex));
  CHECK_FALSE(isServed(shapeOf("f32", Layout::nt, 40, 40, 32), Operation::syrk));
}

TEST_CASE("X Xᵀ with C does not take the plan of a bare one", "[selector]") {
  const Selector selector(kernelSpecs(), describedDevice("h200").value());
  Problem problem = shapeOf("bf16", Layout::nt, 2048, 2048, 2048);
  problem.operation = Operation::gram;
  CHECK(selector.choose(problem).value().plan.method == MethodId::symmetric);
  problem.readsC = true;
  CHECK(selector.choose(problem).value().plan.method == MethodId::direct);
}

TEST_CASE("Large FP32 gets the portable f16 pair on cards without wgmma", "[selector]") {
  DeviceInfo device = describedDevice(GENERATE("a100", "l40s", "rtx5090", "b200", "h100")).value();
  device.runsSm80Code = device.sm == 90;
  const Selector selector(kernelSpecs(), device);
  const auto layout = GENERATE(Layout::nn, Layout::tn);
  const auto familyFor = [&](const Problem& problem) {
    return selector.choose(problem).value().spec->family;
  };
  CAPTURE(device.name);
  for (const int64_t side : {4096, 4095, 8192})
    CHECK(familyFor(shapeOf("f32", layout, side, side, side)) == "mma_pair");

  CHECK(familyFor(shapeOf("f32", layout, 4096, 4096, 64)) != "mma_pair");
  CHECK(familyFor(shapeOf("f32", layout, 4096, 8, 4096)) != "mma_pair");
  Problem withoutScratch = shapeOf("f32", layout, 4096, 4096, 4096);
  withoutScratch.scratchLimit = 0;
  CHECK(familyFor(withoutScratch) != "mma_pair");
}

TEST_CASE("Hopper gets the portable f16 pair only by force", "[selector]") {
  const DeviceInfo device = describedDevice(GENERATE("h100", "h200", "h100-pcie")).value();
  const Selector selector(kernelSpecs(), device);
  std::mt19937_64 random(7);
  const auto side = [&] { return static_cast<int64_t>(16 + random() % (32 << random() % 9)); };
  for (int trial = 0; trial < 3000; ++trial) {
    const Problem problem = shapeOf("f32", static_cast<Layout>(trial % 4), side(), side(), side(),
                                    trial % 3 == 0 ? 1 + side() / 16 : 1);
    CAPTURE(device.name, toString(problem));
    REQUIRE(selector.choose(problem).value().spec->family != "mma_pair");
  }

  const auto kernel = findKernel(kernelSpecs(), "sm80_mma_pair_f32x2_128x128x32_s3_w4x2x1");
  REQUIRE(kernel.has_value());
  const Selector forcing(kernelSpecs(), device, {.forcedKernel = kernel});
  CHECK(forcing.choose(shapeOf("f32", Layout::nn, 512, 512, 512)).value().plan.kernel == kernel);
}

TEST_CASE("Vectors and tiny matrices never get TF32, nor f32 vectors a truncated sum",
          "[selector]") {
  const Selector selector(kernelSpecs(), h100());
  std::mt19937_64 random(4);
  const auto side = [&](int bits) {
    return static_cast<int64_t>(1 + random() % (2 << random() % bits));
  };
  for (int trial = 0; trial < 3000; ++trial) {
    const auto layout = static_cast<Layout>(trial % 4);
    const Problem tiny = shapeOf("tf32", layout, side(5), side(5), side(5), side(16));
    REQUIRE(specOf(selector.choose(tiny).value().plan).arithmetic != Arithmetic::tf32);

    Problem vector =
        shapeOf(std::array{"tf32", "f32", "f16"}[trial % 3], layout, side(16), 1, 64 * side(10));
    vector.output = DataType::f32;
    const Plan plan = selector.choose(vector).value().plan;
    const KernelSpec& spec = specOf(plan);
    CAPTURE(toString(vector), spec.name, plan.splitK);
    REQUIRE((spec.arithmetic == Arithmetic::cudaCore || spec.arithmetic == Arithmetic::splitBf16));
    REQUIRE(vector.k / spec.tile.k / plan.splitK * spec.addsPerStep <= 160);
    REQUIRE((!spec.universal || vector.k <= 1024));
  }
}

TEST_CASE("Native FP32 keeps its sums near SGEMM's length on untuned shapes", "[selector]") {
  // SGEMM's errors on these are those of sums of about an eighth of k.
  const auto [m, n, k] =
      GENERATE(table<int, int, int>({{3164, 448, 2132}, {1536, 1832, 3012}, {1268, 2319, 2040}}));
  Problem problem = shapeOf("f32", Layout::tn, m, n, k);
  problem.precision = Precision::native;
  for (const Table& shipped : shippedTables()) {
    const Plan plan = Selector(kernelSpecs(), shipped.device).choose(problem).value().plan;
    const KernelSpec& spec = specOf(plan);
    CAPTURE(shipped.device.name, toString(problem), spec.name, plan.splitK);
    CHECK(plan.splitK * spec.tile.k >= 4 * spec.addsPerStep);
  }
}

TEST_CASE("An inaccurate row still counts, with a plan that is accurate", "[selector]") {
  const Problem problem = shapeOf("tf32", Layout::tn, 4096, 1, 4096);
  const auto table = std::make_shared<Table>(Table{h100()});
  table->put({problem}, "sm80_mma_tf32_tn_64x64x32_s3_w2x2x1");
  const auto fail = [](const std::string& warning) { FAIL(warning); };
  const Choice choice =
      Selector(kernelSpecs(), h100(), {.userTable = table, .warn = fail}).choose(problem).value();
  CHECK(choice.source == Source::userTable);
  CHECK(specOf(choice.plan).arithmetic != Arithmetic::tf32);
}

TEST_CASE("Code for sm_80, or a refused launch, gets no cluster", "[selector]") {
  DeviceInfo device = h100();
  device.runsSm80Code = GENERATE(true, false);
  const Selector selector(kernelSpecs(), device);
  std::mt19937_64 random(6);
  for (int trial = 0; trial < 3000; ++trial) {
    Problem problem = anyProblem(random);
    problem.withoutClusters = !device.runsSm80Code;
    const Choice choice = selector.choose(problem).value();
    CAPTURE(toString(problem), specOf(choice.plan).name);
    REQUIRE(
        (choice.plan.reduction != Reduction::cluster && specOf(choice.plan).cluster.size() == 1));
    if (!device.runsSm80Code) continue;
    REQUIRE(specOf(choice.plan).minSm == 80);
    REQUIRE(choice.advice == Advice::architectureNotTuned);
  }
}

}  // namespace
}  // namespace switchblas::test
