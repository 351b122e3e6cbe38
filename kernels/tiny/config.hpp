// The tiny family's configurations, which family.cu compiles, and their specs for the catalogue.
#pragma once

#include "core/kernel_spec.hpp"
#include "kernels/parts/config_list.hpp"

namespace switchblas::tiny {

constexpr int kThreads = 128;
constexpr int kRun = 4;  // elements in one load, and rows of one thread
constexpr int kLongestK = 64;

struct Config {
  DataType input = DataType::f32;
  Tile tile;
  int columnsPerThread = 1;

  constexpr int threadsDown() const { return tile.m / kRun; }
  constexpr int threadsAcross() const { return tile.n / columnsPerThread; }
  constexpr int tilesPerBlock() const { return kThreads / (threadsDown() * threadsAcross()); }
  constexpr int blocksPerSm() const {
    if (input == DataType::f64) return columnsPerThread == 1 ? 4 : 2;
    return columnsPerThread == 1 ? 8 : columnsPerThread == 2 ? 6 : 4;
  }
};

constexpr auto kConfigs = join(
    forEach(&Config::input, std::array{DataType::bf16, DataType::f16, DataType::f32, DataType::f64},
            std::array{
                Config{.tile = {4, 4, 4}, .columnsPerThread = 1},
                Config{.tile = {8, 8, 8}, .columnsPerThread = 2},
                Config{.tile = {16, 16, 8}, .columnsPerThread = 4},
                Config{.tile = {128, 4, 4}, .columnsPerThread = 4},
            }),
    // Geometry's matrices times vectors, one in each thread.
    forEach(&Config::input, std::array{DataType::f32, DataType::f64},
            std::array{Config{.tile = {4, 1, 4}}}));

inline KernelSpec describe(const Config& config) {
  KernelSpec spec{.family = "tiny",
                  .input = config.input,
                  .tile = config.tile,
                  .threads = kThreads,
                  .blocksPerSm = config.blocksPerSm(),
                  .limits = {.k = kLongestK},
                  .addsPerStep = config.tile.k,
                  .tilesPerBlock = config.tilesPerBlock()};
  return named(spec);
}

}  // namespace switchblas::tiny
