#include "tools/tuner/sampler.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <set>

#include "core/integer_math.hpp"
#include "core/operands.hpp"

namespace switchblas::tuner {
namespace {

// The standard's distributions differ between libraries, and its engines do not.
class Dice {
 public:
  explicit Dice(uint64_t seed) : engine_(seed) {}

  bool chance(double probability) { return uniform() < probability; }

  template <class T>
  T oneOf(std::initializer_list<T> choices) {
    return std::data(choices)[engine_() % choices.size()];
  }

  int64_t any(int64_t low, int64_t high) {
    const auto start = static_cast<double>(low);
    return std::llround(start * std::pow(static_cast<double>(high) / start, uniform()));
  }

  // Log-spaced, and as round as people make sizes.
  int64_t size(int64_t low, int64_t high) {
    const int64_t value = any(low, high);
    const auto octave = static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(value)));
    const int64_t grain = oneOf<int64_t>({octave, octave / 2, octave / 8, 8});
    const int64_t step = std::max(grain, std::min<int64_t>(octave, 8));
    return value < 8 ? value : (value + step / 2) / step * step;
  }

 private:
  double uniform() { return static_cast<double>(engine_() >> 11) * 0x1p-53; }

  std::mt19937_64 engine_;
};

struct Sizes {
  int64_t m = 0;
  int64_t n = 0;
  int64_t k = 0;
  int64_t batch = 1;
  std::optional<Layout> layout;  // the usual one, if the kind has one
};

// A transformer's linear layer on `tokens` tokens.
Sizes linearLayer(Dice& dice, int64_t tokens) {
  const auto [width, hidden] = dice.oneOf<std::pair<int64_t, int64_t>>({{384, 1536},
                                                                        {512, 2048},
                                                                        {768, 3072},
                                                                        {896, 4864},
                                                                        {1024, 4096},
                                                                        {1280, 5120},
                                                                        {1536, 8960},
                                                                        {1600, 6400},
                                                                        {2048, 5632},
                                                                        {2048, 8192},
                                                                        {2560, 10240},
                                                                        {3072, 8192},
                                                                        {3584, 18944},
                                                                        {4096, 11008},
                                                                        {4096, 14336},
                                                                        {5120, 13824},
                                                                        {7168, 2048},
                                                                        {8192, 28672}});
  const int64_t vocabulary = dice.oneOf({32000, 50304, 128256, 151936});
  const auto [outputs, inputs] = dice.oneOf<std::pair<int64_t, int64_t>>({{width, width},
                                                                          {width, width},
                                                                          {3 * width, width},
                                                                          {width * 3 / 2, width},
                                                                          {width / 4, width},
                                                                          {hidden, width},
                                                                          {2 * hidden, width},
                                                                          {width, hidden},
                                                                          {width, hidden},
                                                                          {vocabulary, width}});
  if (dice.chance(0.25))
    return {dice.size(256, 65536), tokens, dice.size(256, 32768), 1, Layout::tn};
  return {outputs, tokens, inputs, 1, Layout::tn};
}

// The forward product, or one of its two gradients.
Sizes anyPass(Dice& dice, Sizes forward) {
  return dice.oneOf<Sizes>({forward,
                            {forward.k, forward.n, forward.m, 1, Layout::nn},
                            {forward.k, forward.m, forward.n, 1, Layout::nt}});
}

Sizes decode(Dice& dice) {
  Sizes sizes = linearLayer(
      dice, dice.chance(0.6) ? 1 << dice.oneOf({0, 0, 1, 2, 3, 4, 5, 6, 7}) : dice.any(1, 160));
  // Row-major callers have the thin side first.
  if (dice.chance(0.1)) std::swap(sizes.m, sizes.n);
  return sizes;
}

Sizes prefill(Dice& dice) {
  return linearLayer(dice, dice.chance(0.7) ? dice.size(160, 8192) : dice.any(160, 8192));
}

Sizes train(Dice& dice) { return anyPass(dice, linearLayer(dice, dice.size(512, 16384))); }

// A convolution of a residual network, unrolled.
Sizes cnn(Dice& dice) {
  const int stage = dice.oneOf({0, 1, 2, 3});
  const int64_t side = 56 >> stage;
  const int64_t channels = 64 << stage;
  const int64_t pixels = side * side * dice.oneOf({1, 8, 16, 32, 64, 128});
  const auto [filters, depth] = dice.oneOf<std::pair<int64_t, int64_t>>(
      {{channels, 9 * channels}, {4 * channels, channels}, {channels, 4 * channels}});
  if (dice.chance(0.3)) return {pixels, filters, depth, 1, Layout::nn};
  return anyPass(dice, {filters, pixels, depth, 1, Layout::tn});
}

Sizes rnn(Dice& dice) {
  const int64_t state = dice.oneOf({128, 256, 512, 1024, 1536, 1760, 2048, 2560});
  return anyPass(dice, {state * dice.oneOf({1, 3, 4}), dice.size(8, 512), state, 1, Layout::tn});
}

// The update of a blocked factorisation, or a product with a tall matrix.
Sizes hpc(Dice& dice) {
  const int64_t side = dice.size(512, 16384);
  const int64_t block = dice.oneOf({32, 64, 128, 256, 512});
  return dice.oneOf<Sizes>(
      {{side, side, block}, {side, block, block}, {side, block, side}, {block, side, side}});
}

Sizes within(Dice& dice, int64_t low, int64_t high) {
  const int64_t m = dice.size(low, high);
  return dice.chance(0.25) ? Sizes{m, m, m} : Sizes{m, dice.size(low, high), dice.size(low, high)};
}

Sizes small(Dice& dice) { return within(dice, dice.chance(0.25) ? 4 : 64, 1536); }
Sizes large(Dice& dice) { return within(dice, 1024, 8192); }
Sizes deepK(Dice& dice) {
  return {dice.size(8, 1024), dice.size(8, 1024), dice.size(8192, 1 << 20)};
}

Sizes shallowK(Dice& dice) {
  const int64_t k = dice.size(8, 256);
  const int64_t thin = dice.size(8, 256);
  const int64_t tall = dice.size(16384, 1 << 21);
  return dice.oneOf<Sizes>(
      {{dice.size(1024, 16384), dice.size(1024, 16384), k}, {tall, thin, k}, {thin, tall, k}});
}

Sizes batched(Dice& dice) {
  if (dice.chance(0.35)) {
    const int64_t keys = dice.size(64, 4096);
    const int64_t queries = dice.chance(0.2) ? 1 : keys;
    const int64_t head = dice.oneOf({32, 64, 64, 80, 128, 128});
    const int64_t heads = dice.size(8, 512);
    return dice.oneOf<Sizes>({{keys, queries, head, heads, Layout::tn},
                              {head, queries, keys, heads, Layout::nn},
                              {head, keys, queries, heads, Layout::nt}});
  }
  const int64_t side = dice.chance(0.7) ? dice.size(2, 384) : dice.any(2, 128);
  const int64_t low = std::max<int64_t>(1, side / 2);
  Sizes sizes = dice.chance(0.5) ? Sizes{side, side, side} : within(dice, low, 2 * side);
  sizes.batch = std::clamp<int64_t>(dice.size(1 << 16, 1 << 25) / (side * side), 2, 1 << 18);
  return sizes;
}

Sizes unaligned(Dice& dice) {
  Sizes sizes = dice.oneOf({decode, prefill, train, small, large, large, deepK, shallowK})(dice);
  const int sides = dice.oneOf({1, 2, 4, 5, 7, 7, 7});
  int side = 1;
  for (int64_t* size : {&sizes.m, &sizes.n, &sizes.k}) {
    if ((sides & side) != 0)
      *size = std::max<int64_t>(1, *size + dice.oneOf({-3, -1, 1, 1, 2, 4, 17}));
    side *= 2;
  }
  return sizes;
}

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

Problem drawProblem(Dice& dice, const Kind& kind) {
  Problem p;
  setShapeType(p, dice.oneOf({"bf16", "bf16", "bf16", "bf16", "bf16", "f16",  "f16",  "f32",
                              "f32",  "f32",  "f32",  "f32",  "tf32", "tf32", "tf32", "tf32",
                              "f64",  "f64",  "f64",  "i8",   "fp8",  "fp8"}));
  if (shapeTypeOf(p) == "f32" && dice.chance(0.12)) p.precision = Precision::native;
  if (sizeOf(p.input) == 2 && dice.chance(0.06)) p.output = DataType::f32;
  if (isFp8(p.input) && dice.chance(0.4)) p.precision = Precision::fastSums;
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
  p.pointerArrays = p.batch > 1 && sizeOf(p.input) > 1 && dice.chance(0.12);
  setTightAlignments(p);
  return p;
}

}  // namespace

std::vector<harness::Shape> sampleShapes(size_t count, uint64_t seed) {
  Dice dice(seed);
  std::set<Problem> seen;
  std::vector<harness::Shape> shapes;
  while (shapes.size() < count) {
    const Kind kind = drawKind(dice);
    const Problem problem = drawProblem(dice, kind);
    if (seen.insert(problem).second) shapes.push_back({kind.suite, problem});
  }
  return shapes;
}

}  // namespace switchblas::tuner
