#include "tests/differential/recipe.hpp"

#include <algorithm>
#include <array>

#include "core/integer_math.hpp"
#include "core/legality.hpp"
#include "core/schedule.hpp"
#include "heuristics/plan_search.hpp"
#include "kernels/catalogue.hpp"
#include "methods/methods.hpp"
#include "tools/harness/triangular_call.hpp"

namespace switchblas::test {
namespace {

using namespace checker;

using enum DataType;
using enum Placement;
using enum Scalars;

// Forcing another kernel rebuilds the selector, so neighbouring cases share one.
constexpr uint64_t kCasesPerKernel = 50;
// Of the cases without a forced kernel, which would keep the symmetric method from running.
constexpr int64_t kOneOtherIn = 4;

// SplitMix64, which unlike the standard distributions gives the same draws everywhere.
class Dice {
 public:
  Dice(uint64_t seed, uint64_t number) : state_(seed) { state_ = next() ^ number; }

  int64_t upTo(int64_t most) {
    return 1 + static_cast<int64_t>(next() % static_cast<uint64_t>(most));
  }
  bool oneIn(int64_t count) { return upTo(count) == 1; }

  template <class T>
  T among(std::initializer_list<T> choices) {
    return choices.begin()[upTo(std::ssize(choices)) - 1];
  }

  // Small sides as often as large ones, and often at or beside a multiple of a tile.
  int64_t side(int64_t most) {
    const int64_t any = upTo(std::max<int64_t>(1, most >> (upTo(4) - 1)));
    if (oneIn(2)) return any;
    const int64_t tile = among({1, 8, 16, 64, 128});
    return std::max<int64_t>(1, any / tile * tile + among({-1, 0, 0, 1}));
  }

 private:
  uint64_t next() {
    uint64_t bits = state_ += 0x9E3779B97F4A7C15;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
    return bits ^ (bits >> 31);
  }

  uint64_t state_;
};

Sizes drawSizes(Dice& dice) {
  const int64_t kind = dice.upTo(40);
  if (kind == 1) return {dice.side(1500), dice.side(1500), dice.side(200)};
  if (kind == 2) return {dice.side(24), dice.side(24), dice.side(40), dice.upTo(600)};
  if (kind == 3) return {dice.side(100), dice.side(100), 0, dice.upTo(2)};
  if (kind > 34) {
    const int64_t side = dice.side(300);
    return {side, side, dice.side(600), dice.oneIn(3) ? dice.upTo(3) : 1};
  }
  if (kind <= 6) return {dice.side(150), dice.side(40), dice.side(4000)};
  return {kind == 11 ? 1 : dice.side(300), kind <= 10 ? 1 : dice.side(300), dice.side(300),
          dice.oneIn(3) ? dice.upTo(5) : 1};
}

Problem drawProblem(Dice& dice, const KernelSpec* forced) {
  const Sizes sizes = drawSizes(dice);
  Problem p{.m = sizes.m, .n = sizes.n, .k = sizes.k, .batch = sizes.batch};
  setShapeType(p, dice.among({"bf16", "f16", "f32", "tf32", "f64", "i8", "fp8"}));
  if (forced != nullptr) p = problemFor(*forced, sizes);
  if (forced == nullptr || !forced->layout) p.layout = static_cast<Layout>(dice.upTo(4) - 1);
  if (sizeOf(p.input) <= 2 && dice.oneIn(4)) p.output = f32;
  if (isFp8(p.input)) {
    p.layout = Layout::tn;
    if (dice.oneIn(4)) p.output = f16;
    return p;
  }
  const bool mayBeNative = forced == nullptr || forced->arithmetic == Arithmetic::cudaCore;
  if (mayBeNative && dice.oneIn(10)) p.precision = Precision::native;
  return p;
}

void drawWideType(Dice& dice, Problem& p, bool isComplex) {
  setShapeType(p, dice.among({"f32", "f64"}));
  if (isComplex) p.form = Form::complex;
}

// From the least side at which the symmetric method runs.
Problem drawGram(Dice& dice) {
  Problem p = drawProblem(dice, nullptr);
  if (dice.oneIn(4)) drawWideType(dice, p, true);
  const int64_t lines = 255 + dice.side(dice.oneIn(4) ? 1250 : 400);
  p.m = p.n = ceilDiv(lines, partsOf(p));
  p.k = dice.side(lines > 700 ? 150 : 400);
  p.batch = lines < 500 && dice.oneIn(3) ? dice.upTo(3) : 1;
  p.layout = isFp8(p.input) ? Layout::tn : dice.among({Layout::nt, Layout::tn});
  p.operation = Operation::gram;
  return p;
}

Problem drawSyrk(Dice& dice) {
  const int64_t side = dice.side(dice.oneIn(8) ? 700 : 300);
  Problem p{.m = side,
            .n = side,
            .k = dice.oneIn(30) ? 0 : dice.side(300),
            .layout = dice.among({Layout::nt, Layout::tn}),
            .operation = Operation::syrk,
            .triangle = dice.among({Triangle::lower, Triangle::upper})};
  drawWideType(dice, p, dice.oneIn(2));
  if (p.form == Form::complex && dice.oneIn(2)) {
    p.conjugated = conjugatedOf(transposesA(p.layout), transposesB(p.layout));
  }
  return p;
}

Problem drawTrsm(Dice& dice) {
  const DataType type = dice.among({f32, f64});
  const int64_t size = dice.side(600);
  const int64_t sides = dice.side(size > 300 ? 100 : 300);
  return trsmOf(type, size, sides, static_cast<int>(dice.upTo(16)) - 1);
}

Problem drawThinComplex(Dice& dice) {
  const bool isVector = dice.oneIn(3);
  Problem p{.m = dice.side(isVector ? 600 : 5000),
            .n = isVector ? 1 : dice.side(32),
            .k = dice.side(isVector ? 600 : 32),
            .batch = dice.oneIn(4) ? dice.upTo(3) : 1,
            .layout = static_cast<Layout>(dice.upTo(4) - 1)};
  if (dice.oneIn(isVector ? 4 : 2)) std::swap(p.m, p.n);
  drawWideType(dice, p, true);
  return p;
}

Problem drawOtherProblem(Dice& dice) {
  return dice.among({drawGram, drawSyrk, drawTrsm, drawThinComplex})(dice);
}

// A lone value often lies in the first or the last step of k.
HardData drawHardData(Dice& dice, const Problem& p) {
  const int64_t depth = std::max<int64_t>(1, p.k);
  const auto kind = static_cast<DataKind>(dice.upTo(kDataKindNames.size()) - 1);
  return {.kind = dice.oneIn(6) ? DataKind::loneTiny : kind,
          .holder =
              p.m == p.n && !dice.oneIn(4) ? Holder::mirrored : dice.among({Holder::a, Holder::b}),
          .loneLine = dice.upTo(1 << 20),
          .loneK = dice.among({int64_t{0}, depth - 1, dice.upTo(depth) - 1}),
          .seed = static_cast<uint64_t>(dice.upTo(1 << 30))};
}

Variant drawVariant(Dice& dice, const Problem& p) {
  const auto placement = [&] { return dice.among({padded, padded, tight, tight, odd, oddBatch}); };
  // cuBLAS wants a leading dimension of at least 1, and for int32 results a multiple of 4.
  const bool needsPadding = p.k == 0 || p.output == i32;
  const auto input = [&] { return dice.oneIn(12) ? shared : needsPadding ? padded : placement(); };
  const bool isHard = dice.upTo(10) <= 7;
  // cuBLASLt has no vectors of scales for a batch.
  const Fp8Scales many = p.batch == 1 ? Fp8Scales::vectors : Fp8Scales::perTensor;
  return {.name = "drawn",
          .a = input(),
          .b = input(),
          .d = placement(),
          .scalars = dice.among({plain, plain, plain, alphaOnly, general, general, onDevice,
                                 halvesOnDevice, zeroBetaOnDevice, zeroAlphaOnDevice}),
          .scales = dice.among({many, Fp8Scales::perTensor, Fp8Scales::none}),
          .uniformData = isHard || dice.oneIn(4),
          .hard = isHard ? std::optional(drawHardData(dice, p)) : std::nullopt};
}

void drawLtExtras(Dice& dice, const Problem& p, Entry entry, Variant& variant) {
  const bool readsC = variant.scalars == general || variant.scalars == onDevice;
  if (readsC && dice.oneIn(2)) variant.c = dice.among({padded, odd, oneColumn});
  if (p.input == DataType::i8) return;
  if (dice.oneIn(2)) variant.bias = entry == Entry::lt ? BiasKind::perRow : BiasKind::perColumn;
  if (p.input == DataType::f64) return;
  variant.activation =
      dice.among({Activation::none, Activation::none, Activation::relu, Activation::gelu});
  if (variant.activation == Activation::gelu) variant.uniformData = true;
}

void drawOtherExtras(Dice& dice, const Problem& p, Variant& variant) {
  variant.conjugates = static_cast<Conjugated>(dice.upTo(4) - 1);
  variant.bIsA = p.operation == Operation::syrk && (p.k == 0 || !dice.oneIn(3));
  variant.conditioning =
      dice.among({Conditioning::good, Conditioning::graded, Conditioning::growing});
}

Entry drawEntry(Dice& dice, const Problem& p, const Variant& variant) {
  if (!isGemm(p.operation)) return Entry::typed;
  if (isFp8(p.input)) return dice.among({Entry::lt, Entry::ltRows});
  const bool isSingleOrDouble = sizeOf(p.input) >= 4;
  // A GEMV never rounds to TF32, does nothing for k = 0, and takes a tight row as a column.
  const bool isGemv = isSingleOrDouble && p.n == 1 && p.k > 0 && p.precision != Precision::tf32 &&
                      variant.b != tight;
  // Nor does it conjugate its vector.
  const bool conjugatesVector = transposesB(p.layout) && conjugatesB(variant.conjugates);
  if (isGemv && !conjugatesVector && dice.oneIn(2)) return Entry::gemv;
  if (p.form == Form::complex) return dice.among({Entry::ex, Entry::typed});
  const Entry entry =
      dice.among({Entry::ex, Entry::ex, Entry::typed, Entry::typed, Entry::lt, Entry::ltRows});
  const bool isTyped = isSingleOrDouble || (p.output == f16 && !variant.uniformData);
  return entry == Entry::typed && !isTyped ? Entry::ex : entry;
}

// Gives the case a plan that splits k, if the kernel has one for it.
bool drawSplit(Dice& dice, Case& testCase, const KernelSpec& spec, const DeviceInfo& device) {
  const int64_t steps = ceilDiv(testCase.problem.k, spec.tile.k);
  if (steps < 2) return false;
  Plan& plan = testCase.plan;
  plan.reduction = dice.among({Reduction::cluster, Reduction::twoPass});
  const int64_t most = plan.reduction == Reduction::cluster ? kMaxClusterSplit : 40;
  plan.splitK = 1 + static_cast<int>(dice.upTo(std::min(steps, most) - 1));
  if (!supports(spec, plan, testCase.problem, device)) return false;
  // Now that the slices are known, the lone value can lie where one of them begins or ends.
  if (testCase.variant.hard && dice.oneIn(2)) {
    const Work slice =
        makeSchedule(testCase.problem, spec, plan).at(static_cast<int>(dice.upTo(plan.splitK)) - 1);
    const int64_t step = slice.firstStep + (dice.oneIn(2) ? 0 : slice.steps - 1);
    testCase.variant.hard->loneK = step * spec.tile.k;
  }
  return true;
}

// Gives the case the symmetric method, often with so little scratch that it runs in panels, or else
// any kernel of its own kind. At these sizes the selector prefers other plans.
bool drawPlan(Dice& dice, Case& testCase, const DeviceInfo& device) {
  Problem problem = testCase.problem;
  if (problem.k == 0) return false;
  std::vector<Plan> plans;
  if (harness::isSymmetricProduct(problem)) {
    const bool isSmall = problem.m * partsOf(problem) * problem.batch <= 500;
    problem.scratchLimit = dice.among({isSmall ? 512 << 10 : 4 << 20, 4 << 20, 32 << 20});
    plans.push_back({.kernel = kByProducts, .method = MethodId::symmetric});
  } else {
    for (const KernelSpec& spec : kernelSpecs()) {
      if (!spec.solves && spec.form != Form::complex) continue;
      plans.push_back(
          {.kernel = static_cast<int>(&spec - kernelSpecs().data()), .method = methodOf(spec)});
    }
  }
  std::erase_if(plans, [&](const Plan& plan) {
    return !whyIllegal(kernelSpecs(), plan, problem, device).empty();
  });
  if (plans.empty()) return false;
  testCase.problem = problem;
  testCase.plan = plans[dice.upTo(std::ssize(plans)) - 1];
  return true;
}

}  // namespace

CallRecipe drawRecipe(uint64_t seed, uint64_t number, const std::vector<int>& kernels,
                      const DeviceInfo& device) {
  CallRecipe recipe;
  Dice forKernel(~seed, number / kCasesPerKernel);
  if (kernels.size() == 1 || !forKernel.oneIn(3)) {
    recipe.forced = &kernelSpecs()[kernels.at(forKernel.upTo(std::ssize(kernels)) - 1)];
  }
  Dice dice(seed, number);
  const bool isOther = recipe.forced == nullptr && dice.oneIn(kOneOtherIn);
  Problem problem = isOther ? drawOtherProblem(dice) : drawProblem(dice, recipe.forced);
  const bool splits = recipe.forced != nullptr && recipe.forced->splitsK && dice.oneIn(3);
  if (splits) problem.k += recipe.forced->tile.k;
  Variant variant = drawVariant(dice, problem);
  if (isOther) drawOtherExtras(dice, problem, variant);
  const Entry entry = drawEntry(dice, problem, variant);
  if (entry >= Entry::lt) drawLtExtras(dice, problem, entry, variant);
  variant.pointerArrays = entry <= Entry::typed && isGemm(problem.operation) && dice.oneIn(6);
  // A half cannot hold the scalars that go with uniform data.
  // Nor does FP8 take halves.
  if (variant.scalars == halvesOnDevice && (variant.uniformData || isFp8(problem.input)))
    variant.scalars = onDevice;
  recipe.hasHalfScalars = entry == Entry::typed && problem.input == f16;
  if (recipe.hasHalfScalars && variant.scalars >= onDevice) variant.scalars = halvesOnDevice;

  const auto kernel = recipe.forced == nullptr ? 0 : recipe.forced - kernelSpecs().data();
  recipe.testCase = makeCase(variant, problem, static_cast<int>(kernel));
  recipe.runsItsPlan = splits && drawSplit(dice, recipe.testCase, *recipe.forced, device);
  if (isOther && dice.oneIn(2)) recipe.runsItsPlan = drawPlan(dice, recipe.testCase, device);
  recipe.route = {entry, dice.oneIn(4)};
  // A tiny workspace asks for batch invariance, which most forced kernels cannot give, nor any
  // complex one.
  const int tiny = recipe.forced == nullptr && !isOther ? 256 : 0;
  recipe.workspaceBytes = dice.among({0, 0, tiny, 16 << 10, 256 << 10, 4 << 20});
  return recipe;
}

bool bindsCublas(const CallRecipe& recipe) {
  const Problem& p = recipe.testCase.problem;
  const Variant& v = recipe.testCase.variant;
  if (recipe.runsItsPlan || isFp8(p.input)) return false;
  // Its x forms may take the product to be symmetric, and a beta on the device to be nonzero.
  if (p.operation == Operation::syrk && (!v.bIsA || v.scalars == zeroBetaOnDevice)) return false;
  // It reads A although alpha is 0, and may round partial sums to the output type.
  if (v.uniformData || v.scalars == zeroAlphaOnDevice || p.k == 0) return false;
  if (sizeOf(p.output) == 2 && p.k > (p.output == bf16 ? 64 : 512)) return false;
  if (p.input == i8 && (v.scalars != plain || p.layout != Layout::tn || p.m % 4 != 0)) return false;
  // With such a k it has given wrong sums, which differed from run to run.
  if (p.input == i8 && p.k % 4 != 0) return false;
  // It trusts the alignment of addresses that it cannot see, and cuBLASLt's is the caller's to
  // state.
  const bool isAligned = v.a == padded && v.b == padded && v.d == padded && !v.c;
  if (v.pointerArrays || p.input == i8) return isAligned;
  return recipe.route.entry < Entry::lt || (isAligned && v.bias == BiasKind::none);
}

std::string toString(const CallRecipe& recipe) {
  constexpr std::array kEntries{"GemmEx", "typed GEMM", "GEMV", "LtMatmul",
                                "LtMatmul in row order"};
  const Case& drawn = recipe.testCase;
  if (recipe.runsItsPlan) {
    return toString(drawn) + " | " + toString(drawn.plan, kernelSpecs()) + ", scratch of " +
           std::to_string(drawn.problem.scratchLimit);
  }
  const std::string entry = isGemm(drawn.problem.operation)
                                ? kEntries.at(static_cast<size_t>(recipe.route.entry))
                                : harness::triangularRoutineOf(drawn.problem, drawn.variant.bIsA);
  return toString(drawn.problem) + " | " + describeData(drawn.variant) + " | " + entry +
         (recipe.forced == nullptr ? "" : " | forced " + recipe.forced->name);
}

}  // namespace switchblas::test
