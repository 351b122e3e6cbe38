#include "tools/tuner/program_sizes.hpp"

namespace switchblas::tuner {
namespace {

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

Sizes within(Dice& dice, int64_t low, int64_t high) {
  const int64_t m = dice.size(low, high);
  return dice.chance(0.25) ? Sizes{m, m, m} : Sizes{m, dice.size(low, high), dice.size(low, high)};
}

}  // namespace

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

// The groups of a mixture of experts, of adapters, or of a graph's relations. n is their mean.
Sizes experts(Dice& dice) {
  const int64_t least = dice.chance(0.5) ? 512 : 16;
  return {dice.size(least, 16384), dice.any(1, 2048), dice.size(least, 8192), dice.size(2, 256),
          Layout::tn};
}

}  // namespace switchblas::tuner
