// The thin family: complex products on CUDA cores that read one long operand once, at the speed of
// memory. A gate kernel has two short sides, as when a quantum simulator applies a gate to a state.
// A vector kernel has one column and any k.
#pragma once

#include <algorithm>

#include "core/kernel_spec.hpp"
#include "kernels/parts/config_list.hpp"

namespace switchblas::thin {

// Loads that a thread of the vector kernel has in flight.
constexpr int vectorDepthOf(int partBytes) { return 32 / partBytes; }

struct Config {
  DataType input = DataType::f32;
  int side = 1;        // the most of k and of the short side; 1 for the vector kernel
  bool isTall = true;  // m is the long side, and not n

  constexpr bool isVector() const { return side == 1; }
  constexpr int threads() const { return isVector() ? 256 : 128; }
  constexpr int blocksPerSm() const { return 4; }
  constexpr int elementBytes() const { return 2 * sizeOf(input); }

  // Of a gate kernel. A line is a row of a tall result, or a column of a wide one.
  constexpr int outputsPerThread() const { return std::min(side, 4); }
  constexpr int linesPerThread() const { return 128 / elementBytes() / outputsPerThread(); }
  constexpr int threadsAlong() const { return threads() * outputsPerThread() / side; }
  constexpr int lines() const { return threadsAlong() * linesPerThread(); }
  // Padded so that threads which run along k, too, meet no bank conflict.
  constexpr int pitch() const { return lines() + std::max(1, 128 / elementBytes() / side); }
  constexpr int sharedBytes() const {
    return isVector() ? threads() * 16 : side * (pitch() + side) * elementBytes();
  }
};

constexpr auto kConfigs = forEach(
    &Config::input, std::array{DataType::f32, DataType::f64},
    join(std::array{Config{}},
         forEach(&Config::isTall, std::array{true, false},
                 forEach(&Config::side, std::array{2, 4, 8, 16, 32}, std::array{Config{}}))));

inline KernelSpec describe(const Config& config) {
  KernelSpec spec{.family = "thin",
                  .form = Form::complex,
                  .input = config.input,
                  .threads = config.threads(),
                  .sharedBytes = config.sharedBytes(),
                  .blocksPerSm = config.blocksPerSm()};
  if (config.isVector()) {
    spec.tile = {8, 1, config.threads() / 8 * vectorDepthOf(sizeOf(config.input))};
    spec.limits.n = 1;
    return named(spec);
  }
  spec.tile = {config.lines(), config.side, config.side};
  spec.limits.n = spec.limits.k = config.side;
  if (!config.isTall) {
    std::swap(spec.tile.m, spec.tile.n);
    std::swap(spec.limits.m, spec.limits.n);
  }
  return named(spec, config.isTall ? "tall" : "wide");
}

}  // namespace switchblas::thin
