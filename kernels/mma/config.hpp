// The mma family: mma.sync fed by cp.async. It is the tensor-core path of GPUs other than Hopper,
// and on Hopper that of FP64 and of problems too small or thin for wgmma.
#pragma once

#include "kernels/mma/layout.hpp"
#include "kernels/parts/config_list.hpp"

namespace switchblas::mma {

// The instruction that multiplies one slice of k.
struct Atom {
  DataType input = DataType::bf16;
  Arithmetic arithmetic = Arithmetic::tensor;
  int k = 0;
};

constexpr Atom kF16{DataType::f16, Arithmetic::tensor, 16};
constexpr Atom kBf16{DataType::bf16, Arithmetic::tensor, 16};
constexpr Atom kTf32{DataType::f32, Arithmetic::tf32, 8};
constexpr Atom kSplit{DataType::f32, Arithmetic::splitBf16, 16};
constexpr Atom kF64{DataType::f64, Arithmetic::tensor, 8};
constexpr Atom kShortF64{DataType::f64, Arithmetic::tensor,
                         4};  // leaves more registers for accumulators
constexpr Atom kI8{DataType::i8, Arithmetic::tensor, 32};

struct Config {
  Blocking blocking;
  Layout layout = Layout::nn;
  Atom atom;
};

constexpr StagedTile tileOfA(Config config) {
  const Tile tile = config.blocking.tile;
  return stagedTile(sizeOf(config.atom.input), transposesA(config.layout), tile.m, tile.k);
}

constexpr StagedTile tileOfB(Config config) {
  const Tile tile = config.blocking.tile;
  return stagedTile(sizeOf(config.atom.input), !transposesB(config.layout), tile.n, tile.k);
}

// Tiles differ in their order of sums, so one of them serves where that must not change.
constexpr SumOrder sumOrderOf(Config config) {
  const Tile tile = config.blocking.tile;
  const bool isTheTile = tile.m == 64 && tile.n == 64 && tile.k >= 16;
  return isTheTile && config.atom.arithmetic != Arithmetic::splitBf16 ? SumOrder::warpTiles
                                                                      : SumOrder::ofItsOwn;
}

inline KernelSpec describe(const Config& config) {
  return describeStaged({.family = "mma",
                         .input = config.atom.input,
                         .arithmetic = config.atom.arithmetic,
                         .layout = config.layout,
                         .sumOrder = sumOrderOf(config)},
                        config.blocking);
}

template <size_t N>
constexpr auto in(const std::array<Layout, N>& layouts, Blocking blocking) {
  return forEach(&Config::layout, layouts, std::array{Config{blocking}});
}

template <class... Lists>
constexpr auto with(Atom atom, const Lists&... lists) {
  return forEach(&Config::atom, std::array{atom}, join(lists...));
}

constexpr std::array kAny = kAllLayouts;
constexpr std::array kNn{Layout::nn};
constexpr std::array kTn{Layout::tn};
constexpr std::array kNotTn{Layout::nn, Layout::nt, Layout::tt};
constexpr std::array kNotTt{Layout::nn, Layout::nt, Layout::tn};

// Each list runs from large tiles, through those that split k among warps (for small problems and
// deep k), to those with a short k and many resident blocks (for batches and tall, skinny shapes).
// clang-format off
constexpr auto configsOf16Bits(Atom atom) {
  return with(atom,
      in(kTn,    {.tile = {256, 128,  32}, .warps = {4, 2, 1}, .stages = 4, .blocksPerSm = 1, .interleaved = true}),
      in(kAny,   {.tile = {128, 128,  32}, .warps = {2, 2, 1}, .stages = 4, .blocksPerSm = 2, .interleaved = true}),
      in(kAny,   {.tile = { 64,  64,  32}, .warps = {2, 2, 1}, .stages = 4, .blocksPerSm = 5}),
      in(kTn,    {.tile = { 64,  16, 128}, .warps = {4, 1, 2}, .stages = 4, .blocksPerSm = 2}),
      in(kNn,    {.tile = { 64,  32, 128}, .warps = {2, 2, 2}, .stages = 4, .blocksPerSm = 2}),
      in(kAny,   {.tile = { 32,  32, 128}, .warps = {2, 2, 2}, .stages = 4, .blocksPerSm = 3}),
      in(kNotTt, {.tile = { 16,  16, 128}, .warps = {1, 1, 4}, .stages = 4, .blocksPerSm = 5}),
      in(kAny,   {.tile = { 32,  32,  32}, .warps = {1, 1, 1}, .stages = 2, .blocksPerSm = 16}),
      in(kAny,   {.tile = {256,  16,  16}, .warps = {2, 1, 1}, .stages = 2, .blocksPerSm = 6}),
      in(kAny,   {.tile = { 32, 128,  32}, .warps = {1, 4, 1}, .stages = 2, .blocksPerSm = 5}));
}

constexpr auto kTf32Configs = with(kTf32,
      in(kAny,   {.tile = {128, 128,  32}, .warps = {2, 4, 1}, .stages = 3, .blocksPerSm = 1, .interleaved = true}),
      in(kAny,   {.tile = { 64,  64,  32}, .warps = {2, 2, 1}, .stages = 3, .blocksPerSm = 4}),
      in(kNn,    {.tile = { 64,  32,  64}, .warps = {2, 1, 4}, .stages = 4, .blocksPerSm = 2}),
      in(kAny,   {.tile = { 32,  32,  64}, .warps = {1, 2, 4}, .stages = 4, .blocksPerSm = 2}),
      in(kNotTt, {.tile = { 16,  16, 128}, .warps = {1, 1, 8}, .stages = 4, .blocksPerSm = 2}),
      in(kAny,   {.tile = { 32,  32,  16}, .warps = {1, 2, 1}, .stages = 2, .blocksPerSm = 12}),
      in(kNotTt, {.tile = {128,  16,  16}, .warps = {2, 1, 1}, .stages = 2, .blocksPerSm = 8}),
      in(kNn,    {.tile = { 32, 128,  16}, .warps = {1, 4, 1}, .stages = 2, .blocksPerSm = 4}));

constexpr auto kSplitConfigs = with(kSplit,
      in(kAny,   {.tile = { 64,  64,  16}, .warps = {2, 2, 1}, .stages = 4, .blocksPerSm = 2}),
      in(kNn,    {.tile = { 32, 128,  16}, .warps = {1, 4, 1}, .stages = 2, .blocksPerSm = 3}),
      in(kTn,    {.tile = { 64,  16,  64}, .warps = {2, 1, 4}, .stages = 4, .blocksPerSm = 2}),
      in(kAny,   {.tile = { 32,  32,  64}, .warps = {1, 2, 4}, .stages = 4, .blocksPerSm = 2}),
      in(kNotTt, {.tile = { 16,  16, 128}, .warps = {1, 1, 8}, .stages = 4, .blocksPerSm = 2}),
      in(kAny,   {.tile = { 32,  32,  16}, .warps = {1, 1, 1}, .stages = 2, .blocksPerSm = 12}));

constexpr auto kF64Configs = join(
    with(kShortF64,
      in(kAny,   {.tile = {128, 128,  32}, .warps = {2, 4, 1}, .stages = 3, .blocksPerSm = 1, .interleaved = true}),
      in(kAny,   {.tile = {128, 128,  16}, .warps = {2, 4, 1}, .stages = 4, .blocksPerSm = 1, .interleaved = true}),
      in(kAny,   {.tile = {128,  64,  16}, .warps = {2, 2, 1}, .stages = 4, .blocksPerSm = 2, .interleaved = true}),
      in(kNn,    {.tile = { 64,  64,   8}, .warps = {2, 2, 1}, .stages = 4, .blocksPerSm = 4})),
    with(kF64,
      in(kAny,   {.tile = { 64,  64,  16}, .warps = {2, 2, 1}, .stages = 4, .blocksPerSm = 3}),
      in(kNn,    {.tile = { 64,  32,  32}, .warps = {2, 2, 2}, .stages = 4, .blocksPerSm = 2}),
      in(kAny,   {.tile = { 32,  32,  32}, .warps = {2, 2, 2}, .stages = 4, .blocksPerSm = 2}),
      in(kNotTt, {.tile = { 16,  16,  64}, .warps = {1, 1, 8}, .stages = 4, .blocksPerSm = 2}),
      in(kAny,   {.tile = { 32,  32,  16}, .warps = {2, 2, 1}, .stages = 2, .blocksPerSm = 6}),
      in(kNn,    {.tile = {128,  16,   8}, .warps = {4, 1, 1}, .stages = 2, .blocksPerSm = 4})));

constexpr auto kI8Configs = with(kI8,
      in(kTn,    {.tile = {128, 128,  64}, .warps = {2, 2, 1}, .stages = 4, .blocksPerSm = 2, .interleaved = true}),
      in(kTn,    {.tile = { 64,  64, 128}, .warps = {2, 2, 2}, .stages = 4, .blocksPerSm = 2}),
      in(kNotTn, {.tile = { 64,  64,  32}, .warps = {2, 2, 1}, .stages = 4, .blocksPerSm = 3}),
      in(kTn,    {.tile = { 32,  32, 128}, .warps = {2, 2, 2}, .stages = 4, .blocksPerSm = 3}),
      in(kTn,    {.tile = { 16,  16, 128}, .warps = {1, 1, 4}, .stages = 4, .blocksPerSm = 5}));
// clang-format on

constexpr auto kConfigs = join(configsOf16Bits(kBf16), configsOf16Bits(kF16), kTf32Configs,
                               kSplitConfigs, kF64Configs, kI8Configs);

}  // namespace switchblas::mma
