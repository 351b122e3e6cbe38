// The trsm family: forward substitution through one diagonal block, for a strip of right-hand
// sides at a time.
#pragma once

#include "core/kernel_spec.hpp"
#include "kernels/parts/config_list.hpp"

namespace switchblas::trsm {

constexpr int kRows = 128;  // of a diagonal block
constexpr int kSquare = 32;
constexpr int kSquaresDown = kRows / kSquare;
constexpr int kSquares = kSquaresDown * (kSquaresDown + 1) / 2;
constexpr int kWarps = 8;
constexpr int kThreads = 32 * kWarps;
constexpr int kSidesOfWarp = 4;
constexpr int kSides = kWarps * kSidesOfWarp;

struct Config {
  DataType input = DataType::f32;

  constexpr int blocksPerSm() const { return input == DataType::f64 ? 2 : 4; }
  constexpr int sharedBytes() const {
    return (kSquares * kSquare * kSquare + kRows * kSides) * sizeOf(input);
  }
};

constexpr std::array kConfigs{Config{DataType::f32}, Config{DataType::f64}};

inline KernelSpec describe(const Config& config) {
  return named({.family = "trsm",
                .solves = true,
                .input = config.input,
                .tile = {kRows, kSides, kRows},
                .threads = kThreads,
                .sharedBytes = config.sharedBytes(),
                .blocksPerSm = config.blocksPerSm(),
                .universal = true});
}

}  // namespace switchblas::trsm
