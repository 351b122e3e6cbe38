#include "tests/heuristics/fixtures.hpp"

#include <cmath>

#include "core/operands.hpp"

namespace switchblas::test {
namespace {

constexpr std::array kLayouts{Layout::nn, Layout::nt, Layout::tn, Layout::tt};

void add(std::vector<KernelSpec>& specs, KernelSpec spec) {
  specs.push_back(named(std::move(spec)));
}

void addTiled(std::vector<KernelSpec>& specs, DataType input, Arithmetic arithmetic,
              Layout layout) {
  const KernelSpec common{.input = input,
                          .arithmetic = arithmetic,
                          .layout = layout,
                          .stages = 4,
                          .threads = 256,
                          .addsPerStep = arithmetic == Arithmetic::splitBf16 ? 1 : 0,
                          .splitsK = true,
                          .reducesInCluster = true};
  for (const auto& [m, n] : {std::pair{128, 128}, {128, 64}, {64, 64}, {64, 16}, {32, 32}}) {
    KernelSpec spec = common;
    spec.family = "portable";
    spec.tile = {m, n, 64 / sizeOf(input)};
    spec.sharedBytes = (m + n) * 64 * spec.stages;
    spec.blocksPerSm = m == 128 ? 2 : 4;
    add(specs, spec);
  }
  if (input == DataType::f64 || arithmetic == Arithmetic::cudaCore) return;
  for (const auto& [m, n] : {std::pair{256, 192},
                             {256, 128},
                             {128, 256},
                             {128, 192},
                             {192, 128},
                             {128, 160},
                             {128, 128},
                             {128, 96},
                             {128, 64},
                             {128, 32},
                             {128, 16},
                             {64, 128},
                             {64, 64},
                             {64, 32},
                             {64, 16},
                             {64, 8}}) {
    KernelSpec spec = common;
    spec.family = "hopper";
    spec.minSm = spec.maxSm = 90;
    spec.tensorFlopsPerCycle = 4096;
    spec.tile = {m, n, 128 / sizeOf(input)};
    spec.sharedBytes = (m + n) * 128 * spec.stages;
    spec.blocksPerSm = m == 64 ? 2 : 1;
    spec.persistent = spec.needsAlignment = true;
    add(specs, spec);
    if (m + n < 320) continue;
    spec.cluster = {2, 1};
    spec.reducesInCluster = false;
    add(specs, spec);
  }
}

std::vector<KernelSpec> makeSpecs() {
  using enum DataType;
  std::vector<KernelSpec> specs;
  for (const DataType input : {bf16, f16, f32, f64, i8, e4m3}) {
    add(specs, {.family = "any",
                .input = input,
                .tile = {32, 8, 1},
                .threads = 256,
                .blocksPerSm = 4,
                .sumOrder = SumOrder::inRuns,
                .universal = true});
    for (const int side : {4, 8, 16}) {
      add(specs, {.family = "packed",
                  .input = input,
                  .tile = {side, side, side},
                  .threads = 128,
                  .blocksPerSm = 8,
                  .limits = {side, side, 64},
                  .addsPerStep = side,
                  .tilesPerBlock = 128 / side});
    }
    for (const Layout layout : kLayouts) {
      add(specs, {.family = "vector",
                  .input = input,
                  .layout = layout,
                  .tile = {4, 1, 2048 / sizeOf(input)},
                  .threads = 128,
                  .blocksPerSm = 4,
                  .limits = {.n = 1},
                  .addsPerStep = 4,
                  .splitsK = true});
      addTiled(specs, input, input == f32 ? Arithmetic::splitBf16 : Arithmetic::tensor, layout);
      if (input == e4m3) addTiled(specs, input, Arithmetic::fastSums, layout);
      if (input != f32) continue;
      addTiled(specs, input, Arithmetic::tf32, layout);
      addTiled(specs, input, Arithmetic::cudaCore, layout);
    }
  }
  add(specs, {.family = "complex",
              .form = Form::complex,
              .secondInput = f64,
              .tile = {32, 4, 1},
              .threads = 128,
              .universal = true});
  return specs;
}

}  // namespace

std::span<const KernelSpec> madeUpSpecs() {
  static const std::vector<KernelSpec> specs = makeSpecs();
  return specs;
}

Problem shapeOf(std::string_view type, Layout layout, int64_t m, int64_t n, int64_t k,
                int64_t batch) {
  Problem problem{.m = m, .n = n, .k = k, .batch = batch, .layout = layout};
  setShapeType(problem, type);
  setTightAlignments(problem);
  return problem;
}

Problem anyProblem(std::mt19937_64& random) {
  constexpr std::array kTypes{"bf16", "f16", "f32", "tf32", "f64", "i8", "fp8"};
  const auto oneIn = [&random](unsigned count) { return random() % count == 0; };
  const auto size = [&] {
    const double octaves = oneIn(20) ? 36 : 15;
    return std::llround(std::exp2(std::uniform_real_distribution<>(0, octaves)(random))) *
           (oneIn(2) ? 8 : 1);
  };
  Problem problem = shapeOf(kTypes[random() % kTypes.size()], kLayouts[random() % kLayouts.size()],
                            size(), size(), oneIn(30) ? 0 : size(), oneIn(4) ? size() : 1);
  if (oneIn(8)) problem.precision = Precision::native;
  if (isFp8(problem.input) && oneIn(2)) problem.precision = Precision::fastSums;
  if (oneIn(4)) problem.scratchLimit = oneIn(2) ? 0 : size() * 256;
  problem.pointerArrays = oneIn(8);
  setTightAlignments(problem);
  return problem;
}

std::string failureOf(const std::function<void()>& action) {
  try {
    action();
  } catch (const std::runtime_error& error) {
    return error.what();
  }
  return "";
}

}  // namespace switchblas::test
