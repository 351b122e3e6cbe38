// Turns a variant into a case: fits it to the kernel's types and operation, and lays out its
// operands between guard bands.
#include <algorithm>
#include <array>
#include <tuple>

#include "core/legality.hpp"
#include "core/scratch_layout.hpp"
#include "kernels/catalogue.hpp"
#include "methods/methods.hpp"
#include "tools/checker/cases.hpp"

namespace switchblas::checker {
namespace {

using enum Placement;
using enum Scalars;

constexpr int kGuardGrain = 1024;

Storage store(Extent extent, DataType type, Placement placement, const Problem& problem) {
  const int parts = partsOf(problem);
  const int size = parts * sizeOf(type);
  const int grain = kFullAlignment / size;
  const bool isOdd = placement == odd || placement == backwards;
  int64_t ld = isOdd ? (extent.rows + 1) | 1 : roundUp(extent.rows + 1, grain);
  if (placement == tight) ld = extent.rows;
  int64_t stride = ld * extent.columns + (placement == tight ? 0 : grain);
  if (isOdd || placement == oddBatch) stride |= 1;

  const int64_t guard = roundUp(2 * ld + 1, kGuardGrain);
  Storage storage{.first = guard + (isOdd ? 1 : 0),
                  .ld = placement == oneColumn ? 0 : ld,
                  .batchStride = placement == shared ? 0 : stride,
                  .bytes = roundUp(2 * guard + stride * problem.batch, kFullAlignment) * size,
                  .parts = parts};
  if (placement == backwards && extent.rows == 1) {
    storage.first += (extent.columns - 1) * ld;
    storage.ld = -ld;
  }
  return storage;
}

// Gives the problem the kernel's FP8 mode, and the nearest sizes that the mode takes.
void enterFp8Mode(Problem& problem, Fp8Mode mode) {
  const int grain = mode == Fp8Mode::output ? kFullAlignment : 4;
  if (mode != Fp8Mode::output || problem.m == problem.n) problem.n = roundUp(problem.n, grain);
  problem.m = roundUp(problem.m, grain);
  problem.batch = 1;
  if (mode == Fp8Mode::output) {
    problem.fp8Output = Fp8Format::e4m3;
  } else {
    problem.scaling = mode == Fp8Mode::squaresOfB ? Scaling::squaresOfB : Scaling::blocks;
  }
}

// Between them, a kernel's variants and forms take both of A's block scales and both FP8 formats.
void fitFp8Mode(Variant& variant, Problem& p) {
  if (p.scaling == Scaling::blocks && variant.scales != Fp8Scales::vectors) {
    p.scaling = Scaling::squaresOfA;
  }
  if (p.fp8Output == Fp8Format::none) return;
  if (p.input != DataType::e4m3 && p.output == DataType::f16) p.fp8Output = Fp8Format::e5m2;
  if (variant.scales == Fp8Scales::vectors) variant.scales = Fp8Scales::perTensor;
  variant.c = variant.c.value_or(padded);
}

// Only cuBLASLt has these, and it serves real GEMMs alone.
void dropLtExtras(Variant& variant) {
  variant.c.reset();
  variant.bias = BiasKind::none;
  variant.activation = Activation::none;
}

void fitSolve(Variant& variant, const Problem& p) {
  const bool isLeft = p.side == Side::left;
  (isLeft ? variant.b : variant.a) = variant.d;
  variant.uniformData = true;
  if (variant.hard) variant.hard->holder = isLeft ? Holder::b : Holder::a;
  if (variant.scalars == general) variant.scalars = alphaOnly;
}

// Methods other than the direct one go by what normalise() notes in the problem.
void fitOperation(Variant& variant, Problem& p) {
  if (p.operation == Operation::gemm && p.form != Form::complex) return;
  if (p.form == Form::complex || !isGemm(p.operation)) dropLtExtras(variant);
  if (p.operation == Operation::trsm) return fitSolve(variant, p);
  if (p.form == Form::complex && isGemm(p.operation)) {
    p.conjugated = conjugatedOf(conjugatesA(variant.conjugates) && transposesA(p.layout),
                                conjugatesB(variant.conjugates) && transposesB(p.layout));
  }
  p.readsC = variant.scalars >= general;
  p.epilogue = epilogueOf(variant.bias != BiasKind::none, variant.activation);
  if (isFp8(p.input) && variant.scales == Fp8Scales::vectors) p.scaling = Scaling::vector;
  variant.bIsA |= p.operation == Operation::gram;
  if (!variant.bIsA) return;
  variant.b = variant.a;
  if (!variant.hard) return;
  variant.hard->holder = Holder::mirrored;
  if (!canMirror(variant.hard->kind)) variant.hard->kind = DataKind::wide;
}

// A method may multiply alpha into A, which at the ends of the range loses more than a sum does.
harness::ImaginaryParts imaginaryPartsOf(const Variant& variant, const Problem& p) {
  if (p.form != Form::complex || variant.scalars == plain) return {};
  const bool isHerk = harness::isHerk(p);
  const bool hasAlpha = variant.scalars != zeroAlphaOnDevice && !(isHerk && variant.bIsA) &&
                        (!variant.hard || variant.hard->kind == DataKind::normal);
  const bool hasBeta =
      variant.scalars != alphaOnly && variant.scalars != zeroBetaOnDevice && !isHerk;
  return {hasAlpha ? 1.0 : 0.0, hasBeta ? -2.0 : 0.0};
}

// Makes each matrix of the batch a group, if a grouped call can say the same in one launch.
bool turnIntoGroups(Case& made) {
  Variant& variant = made.variant;
  Problem& p = made.problem;
  const bool isAligned = std::min(p.alignA, p.alignB) == kFullAlignment &&
                         (made.a.ld | made.b.ld) * sizeOf(p.input) % kFullAlignment == 0;
  p.form = Form::grouped;
  p.pointerArrays = variant.pointerArrays = true;
  return isAligned && !variant.c && variant.scalars < onDevice && variant.bias == BiasKind::none;
}

}  // namespace

std::vector<std::pair<Layout, DataType>> formsOf(const KernelSpec& spec) {
  std::vector<DataType> outputs{spec.input == DataType::i8 ? DataType::i32 : spec.input};
  if (isFp8(spec.input)) outputs = {DataType::bf16, DataType::f16};
  if (spec.form == Form::grouped) outputs.push_back(spec.secondInput.value());
  if (sizeOf(spec.input) <= 2 && spec.fp8Mode != Fp8Mode::output) outputs.push_back(DataType::f32);
  std::vector<std::pair<Layout, DataType>> forms;
  for (const Layout layout : {Layout::nn, Layout::nt, Layout::tn, Layout::tt}) {
    if (spec.layout.value_or(layout) != layout) continue;
    for (const DataType output : outputs) forms.emplace_back(layout, output);
  }
  return forms;
}

Matrix Storage::in(const void* buffer, DataType type) const {
  return {static_cast<const char*>(buffer) + first * parts * sizeOf(type), ld, batchStride};
}

Case makeCase(Variant variant, Problem p, int kernel) {
  if (p.output == DataType::i32) variant.bias = BiasKind::none;
  if (p.output == DataType::f64 || p.output == DataType::i32) variant.activation = Activation::none;
  if (variant.scalars == halvesOnDevice && p.output != DataType::f16) variant.scalars = onDevice;
  p.pointerArrays = variant.pointerArrays;
  fitFp8Mode(variant, p);
  fitOperation(variant, p);
  if (std::optional<HardData>& hard = variant.hard) {
    variant.uniformData = true;
    const bool isOneType = p.input != DataType::e4m3E5m2 && p.input != DataType::e5m2E4m3;
    const bool hasSquares = p.scaling == Scaling::squaresOfA || p.scaling == Scaling::squaresOfB;
    const bool mirrors = p.m == p.n && isOneType && !hasSquares && canMirror(hard->kind);
    if (hard->holder == Holder::mirrored && !mirrors) hard->holder = Holder::a;
    hard->loneLine %= hard->holder == Holder::b ? p.n : p.m;
    hard->loneK %= std::max<int64_t>(1, partsOf(p) * p.k);
  }
  Case result{
      .variant = variant,
      .problem = p,
      .plan = {kernel, variant.splitK, variant.reduction, variant.band,
               kernel == kByProducts ? MethodId::symmetric : methodOf(kernelSpecs()[kernel])},
      .a = store(storedA(p), p.input, variant.a, p),
      .b = store(storedB(p), p.input, variant.b, p),
      .c = store(storedC(p), p.output, variant.c.value_or(variant.d), p),
      .d = store(storedC(p), typeOfD(p), variant.d, p),
      .imaginary = imaginaryPartsOf(variant, p)};
  const auto atOrigin = [](const Storage& storage) {
    return Matrix{.ld = storage.ld, .batchStride = storage.batchStride, .offset = storage.first};
  };
  setAlignments(result.problem,
                {atOrigin(result.a), atOrigin(result.b), atOrigin(result.c), atOrigin(result.d)});
  return result;
}

Problem problemFor(const KernelSpec& spec, Sizes sizes) {
  Problem problem{.m = std::min(sizes.m, spec.limits.m),
                  .n = std::min(sizes.n, spec.limits.n),
                  .k = std::min(sizes.k, spec.limits.k),
                  .batch = sizes.batch,
                  .layout = spec.layout.value_or(isFp8(spec.input) ? Layout::tn : Layout::nn)};
  setShapeType(problem, roundsToTf32(spec.arithmetic) ? "tf32" : nameOf(spec.input));
  if (spec.arithmetic == Arithmetic::fastSums) problem.precision = Precision::fastSums;
  if (spec.form == Form::complex) problem.form = Form::complex;
  if (spec.fp8Mode != Fp8Mode::plain) enterFp8Mode(problem, spec.fp8Mode);
  setTightAlignments(problem);
  return problem;
}

std::optional<Case> legalCase(const Variant& variant, std::pair<Layout, DataType> form, int kernel,
                              const DeviceInfo& device, Operation operation) {
  const KernelSpec& spec = kernelSpecs()[kernel];
  Problem problem = problemFor(spec, variant.sizes);
  problem.operation = operation;
  std::tie(problem.layout, problem.output) = form;
  if (problem.output == spec.secondInput) problem.input = problem.output;
  Case made = makeCase(variant, problem, kernel);
  if (spec.form == Form::grouped && !turnIntoGroups(made)) return std::nullopt;
  if (variant.inPanels) {
    const auto layout = layOutScratch(made.problem, spec, made.plan);
    if (!layout || layout->bytes() == 0) return std::nullopt;
    made.problem.scratchLimit = layout->bytes() / 2;
  }
  return supports(spec, made.plan, made.problem, device) ? std::optional(made) : std::nullopt;
}

std::string describeData(const Variant& variant) {
  if (!variant.hard) return variant.name;
  constexpr std::array kHolders{" in A", " in B", ", times its transpose"};
  return std::string(variant.name) + ": " + std::string(nameOfKind(variant.hard->kind)) +
         kHolders.at(static_cast<size_t>(variant.hard->holder));
}

std::string toString(const Case& testCase) {
  const Plan& plan = testCase.plan;
  return toString(testCase.problem) + " | " + std::string(nameOf(plan.reduction)) + "/" +
         std::to_string(plan.splitK) + " | " + describeData(testCase.variant);
}

}  // namespace switchblas::checker
