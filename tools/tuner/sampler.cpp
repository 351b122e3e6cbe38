#include "tools/tuner/sampler.hpp"

#include <algorithm>
#include <set>

#include "core/integer_math.hpp"
#include "core/operands.hpp"
#include "tools/tuner/program_sizes.hpp"

namespace switchblas::tuner {
namespace {

struct Kind {
  const char* suite;
  Sizes (*draw)(Dice&);
  double mostMicroseconds;
};

Kind drawKind(Dice& dice) {
  const Kind decoding{"decode", decode, 300};
  const Kind batches{"batched", batched, 200};
  const Kind odd{"unaligned", unaligned, 300};
  const Kind little{"small", small, 300};
  return dice.oneOf<Kind>({decoding,
                           decoding,
                           decoding,
                           batches,
                           batches,
                           batches,
                           odd,
                           odd,
                           odd,
                           little,
                           little,
                           {"prefill", prefill, 400},
                           {"train", train, 400},
                           {"large", large, 800},
                           {"deep_k", deepK, 200},
                           {"deep_k", deepK, 100},
                           {"shallow_k", shallowK, 200},
                           {"hpc", hpc, 300},
                           dice.oneOf<Kind>({{"cnn", cnn, 200}, {"rnn", rnn, 200}})});
}

// On an H100, and only to keep the sample quick to tune.
double roughMicroseconds(const Problem& p) {
  const bool slow = p.input == DataType::f64 || p.precision == Precision::native;
  const bool split = p.input == DataType::f32 && p.precision == Precision::standard;
  const double flopsPerMicrosecond = slow ? 5e7 : split ? 1.2e8 : 1.4e9 / sizeOf(p.input);
  const int64_t bytes =
      ((p.m + p.n) * p.k * sizeOf(p.input) + p.m * p.n * sizeOf(p.output)) * p.batch;
  return std::max(flopsOf(p) / flopsPerMicrosecond, static_cast<double>(bytes) / 3e6);
}

// For a problem that has its types and form.
void drawSizes(Dice& dice, const Kind& kind, Problem& p) {
  const double limit = kind.mostMicroseconds * (dice.chance(0.05) ? 5 : 1);
  do {
    const Sizes sizes = kind.draw(dice);
    const Layout any = dice.oneOf(
        {Layout::nn, Layout::nn, Layout::nt, Layout::nt, Layout::tn, Layout::tn, Layout::tt});
    p.layout = dice.chance(0.75) ? sizes.layout.value_or(any) : any;
    p.m = sizes.m;
    p.n = sizes.n;
    p.k = sizes.k;
    p.batch = sizes.batch;
  } while (roughMicroseconds(p) > limit);
  if (sizeOf(p.input) == 1) {
    // What cuBLAS asks of integer and FP8 products.
    const int grain = isFp8(p.input) ? 16 : 4;
    p.layout = Layout::tn;
    p.m = roundUp(p.m, grain);
    p.k = roundUp(p.k, grain);
  }
  p.pointerArrays =
      p.form == Form::grouped || (p.batch > 1 && sizeOf(p.input) > 1 && dice.chance(0.12));
  setTightAlignments(p);
}

harness::Shape drawPlain(Dice& dice) {
  const Kind kind = drawKind(dice);
  Problem p;
  setShapeType(p, dice.oneOf({"bf16", "bf16", "bf16", "bf16", "bf16", "f16",  "f16",  "f32",
                              "f32",  "f32",  "f32",  "f32",  "tf32", "tf32", "tf32", "tf32",
                              "f64",  "f64",  "f64",  "i8",   "fp8",  "fp8"}));
  if (shapeTypeOf(p) == "f32" && dice.chance(0.12)) p.precision = Precision::native;
  if (sizeOf(p.input) == 2 && dice.chance(0.06)) p.output = DataType::f32;
  if (isFp8(p.input) && dice.chance(0.4)) p.precision = Precision::fastSums;
  drawSizes(dice, kind, p);
  return {kind.suite, p};
}

harness::Shape drawComplex(Dice& dice) {
  Problem p;
  setShapeType(p, dice.oneOf({"f32", "f32", "f32", "f32", "tf32", "f64", "f64"}));
  p.form = Form::complex;
  const auto draw =
      dice.oneOf({small, small, large, hpc, deepK, shallowK, batched, unaligned, decode});
  drawSizes(dice, {"complex", draw, 500}, p);
  const bool conjugates = dice.chance(0.7);
  if (conjugates && p.layout == Layout::tn) p.conjugated = Conjugated::a;
  if (conjugates && p.layout == Layout::nt) p.conjugated = Conjugated::b;
  return {"complex", p};
}

harness::Shape drawGrouped(Dice& dice) {
  Problem p;
  setShapeType(p, dice.oneOf({"bf16", "bf16", "bf16", "f16", "f32", "f32", "tf32", "f64"}));
  p.form = Form::grouped;
  drawSizes(dice, {"grouped", experts, 500}, p);
  return {"grouped", p, harness::widestSpreadOf(p)};
}

harness::Shape drawFp8Mode(Dice& dice) {
  Problem p;
  setShapeType(p, "fp8");
  p.scaling = dice.oneOf({Scaling::tensor, Scaling::tensor, Scaling::blocks, Scaling::squaresOfA,
                          Scaling::squaresOfB});
  if (p.scaling == Scaling::tensor) {
    p.fp8Output = Fp8Format::e4m3;
    if (dice.chance(0.5)) p.precision = Precision::fastSums;
  }
  drawSizes(dice, {"fp8_modes", dice.oneOf({decode, prefill, prefill, train, small, large}), 300},
            p);
  p.n = roundUp(p.n, 4);  // as cuBLAS asks of block scales
  return {"fp8_modes", p};
}

harness::Shape drawSpecial(Dice& dice) {
  return dice.oneOf({drawComplex, drawComplex, drawComplex, drawGrouped, drawGrouped, drawFp8Mode})(
      dice);
}

std::vector<harness::Shape> drawDistinct(size_t count, uint64_t seed,
                                         harness::Shape (*draw)(Dice&)) {
  Dice dice(seed);
  std::set<Problem> seen;
  std::vector<harness::Shape> shapes;
  while (shapes.size() < count) {
    harness::Shape shape = draw(dice);
    if (seen.insert(shape.problem).second) shapes.push_back(std::move(shape));
  }
  return shapes;
}

}  // namespace

std::vector<harness::Shape> sampleShapes(size_t count, uint64_t seed) {
  return drawDistinct(count, seed, drawPlain);
}

std::vector<harness::Shape> sampleSpecialShapes(size_t count, uint64_t seed) {
  return drawDistinct(count, seed, drawSpecial);
}

}  // namespace switchblas::tuner
