// Draws the sizes that each kind of program multiplies. The sampler adds types and layouts.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <random>

#include "core/problem.hpp"

namespace switchblas::tuner {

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

Sizes decode(Dice& dice);
Sizes prefill(Dice& dice);
Sizes train(Dice& dice);
Sizes cnn(Dice& dice);
Sizes rnn(Dice& dice);
Sizes hpc(Dice& dice);
Sizes small(Dice& dice);
Sizes large(Dice& dice);
Sizes deepK(Dice& dice);
Sizes shallowK(Dice& dice);
Sizes batched(Dice& dice);
Sizes unaligned(Dice& dice);
Sizes experts(Dice& dice);

}  // namespace switchblas::tuner
