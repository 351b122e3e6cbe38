// The simt family: FP32 on CUDA cores. Its configurations, and the layout of its tiles.
#pragma once

#include "kernels/parts/config_list.hpp"
#include "kernels/parts/staging.hpp"

namespace switchblas::simt {

struct Config {
  Blocking blocking;
  Layout layout = Layout::nn;
};

// A warp's lanes stand in a grid, and each takes squares of kQuad x kQuad accumulators.
constexpr int kQuad = 4;
constexpr int kLanesDown = 8;
constexpr int kLanesAcross = 4;

// Lanes one apart share their rows and lanes two apart their columns, which lets shared memory
// serve a 16-byte load to half a warp at a time.
constexpr Tile cornerOfLane(unsigned lane) {
  return {static_cast<int>(lane / 2 % kLanesDown) * kQuad,
          static_cast<int>(lane % 2 + lane / 16 * 2) * kQuad, 0};
}

// In shared memory m or n is always contiguous. A k-major operand is transposed on its way there,
// one element to a copy; the padding spreads the 8 x 4 elements of a warp over all banks.
constexpr StagedTile stagedTile(bool kMajor, int side, int k) {
  constexpr int kBytes = sizeof(float);
  return {.elementBytes = kBytes,
          .kMajor = kMajor,
          .size = spotOf(kMajor, side, k),
          .copyBytes = kMajor ? kBytes : kQuad * kBytes,
          .threadsPerLine = kMajor ? 8 : side / kQuad,
          .strideBytes = spotOf(kMajor, kBytes, (kMajor ? side + kQuad : side) * kBytes)};
}

constexpr StagedTile tileOfA(Config config) {
  return stagedTile(transposesA(config.layout), config.blocking.tile.m, config.blocking.tile.k);
}

constexpr StagedTile tileOfB(Config config) {
  return stagedTile(!transposesB(config.layout), config.blocking.tile.n, config.blocking.tile.k);
}

inline KernelSpec describe(const Config& config) {
  return describeStaged({.family = "simt",
                         .input = DataType::f32,
                         .arithmetic = Arithmetic::cudaCore,
                         .layout = config.layout,
                         .sumOrder = SumOrder::oneByOne},
                        config.blocking);
}

// clang-format off
constexpr auto kEveryLayout = forEach(&Config::layout, kAllLayouts, std::array{
    Config{{.tile = {128, 128,  8}, .warps = {2, 2, 1}, .stages = 4, .blocksPerSm = 2, .interleaved = true}},
    Config{{.tile = {128, 128, 16}, .warps = {2, 4, 1}, .stages = 3, .blocksPerSm = 2, .interleaved = true}},
    Config{{.tile = { 64,  64, 16}, .warps = {1, 2, 2}, .stages = 4, .blocksPerSm = 3, .interleaved = true}},
    Config{{.tile = { 32,  32, 32}, .warps = {1, 2, 2}, .stages = 4, .blocksPerSm = 6}},
});

// A short k and many resident blocks, for batches and for tall, skinny shapes.
constexpr std::array kShallow{
    Config{{.tile = { 64,  64,  8}, .warps = {1, 2, 1}, .stages = 4, .blocksPerSm = 8}},
    Config{{.tile = { 32,  32, 16}, .warps = {1, 1, 1}, .stages = 2, .blocksPerSm = 16}},
    Config{{.tile = {128,  16,  8}, .warps = {2, 1, 1}, .stages = 2, .blocksPerSm = 10}},
};
// clang-format on

// NT transposes nothing, so it has few copies to spread, and spreading them costs registers.
constexpr auto kConfigs = [] {
  auto configs = join(kEveryLayout, kShallow);
  for (Config& config : configs) config.blocking.interleaved &= config.layout != Layout::nt;
  return configs;
}();

}  // namespace switchblas::simt
