// The wgmma kernels of the catalogue, which family.cu compiles. Adding a tile is one line.
#pragma once

#include "kernels/parts/config_list.hpp"
#include "kernels/wgmma/host.hpp"

namespace switchblas::wgmma {

constexpr Cluster kShareB{2, 1};
constexpr Cluster kShareA{1, 2};

template <size_t N>
constexpr auto inLayouts(const std::array<Layout, N>& layouts, const auto& configs) {
  return forEach(&Config::layout, layouts, configs);
}

constexpr auto ofType(DataType input, Arithmetic arithmetic, const auto& configs) {
  return forEach(&Config::input, std::array{input},
                 forEach(&Config::arithmetic, std::array{arithmetic}, configs));
}

constexpr std::array kTn{Layout::tn};
constexpr std::array kBIsKMajor{Layout::nn, Layout::tn};
constexpr std::array kBIsTransposed{Layout::nt, Layout::tt};

// clang-format off
constexpr auto kHalfTiles = join(
    inLayouts(kAllLayouts, std::array{
        Config{.m = 128, .n = 256, .cluster = kShareB},
        Config{.m = 256, .n = 192, .cluster = kShareA},
        Config{.m = 128, .n = 192, .cluster = kShareB, .pingPong = true},
        Config{.m = 128, .n = 128, .cluster = kShareB, .pingPong = true},
        Config{.m = 128, .n = 128, .pingPong = true},
        Config{.m = 128, .n = 256},
        Config{.m = 128, .n = 128},
        Config{.m = 128, .n =  64, .cluster = kShareA},
        Config{.m = 128, .n =  64},
        Config{.m =  64, .n = 128, .consumers = 1},
        Config{.m =  64, .n =  64, .consumers = 1, .blocksPerSm = 2}}),
    inLayouts(std::array{Layout::nt, Layout::tn}, std::array{
        Config{.m = 256, .n = 128, .cluster = kShareA},
        Config{.m = 192, .n = 192, .consumers = 3},
        Config{.m = 192, .n =  96, .consumers = 3, .cluster = kShareA},
        Config{.m =  64, .n =  64, .consumers = 1, .cluster = kShareB}}),
    inLayouts(std::array{Layout::nn, Layout::nt, Layout::tn}, std::array{
        Config{.m = 192, .n = 128, .consumers = 3, .cluster = kShareB},
        Config{.m = 128, .n = 128, .cluster = kShareA},
        Config{.m =  64, .n =  64, .consumers = 1},
        Config{.m =  64, .n =  32, .consumers = 1}}),
    inLayouts(kBIsKMajor, std::array{
        Config{.m = 256, .n = 160, .cluster = kShareA},
        Config{.m = 128, .n = 224, .cluster = kShareB},
        Config{.m = 128, .n = 176, .cluster = kShareB},
        Config{.m = 128, .n = 152, .cluster = kShareA},
        Config{.m = 128, .n = 144},
        Config{.m = 128, .n =  80},
        Config{.m =  64, .n = 128, .consumers = 1, .blocksPerSm = 2},
        Config{.m = 128, .n =  96},
        Config{.m =  64, .n =  16, .consumers = 1, .blocksPerSm = 2}}),
    inLayouts(std::array{Layout::nn}, std::array{
        Config{.m =  64, .n =  96, .consumers = 1},
        Config{.m =  64, .n =   8, .consumers = 1, .blocksPerSm = 2}}),
    // Weights times tokens: widths that fit ragged token counts, and thin ones for decoding. In one
    // wave, blocks that read the same weights must be neighbours. Clusters are spread over the GPU,
    // so those that share only B run up to 15% slower than no cluster.
    inLayouts(kTn, std::array{
        Config{.m = 192, .n = 208, .consumers = 3},
        Config{.m = 192, .n = 200, .consumers = 3},
        Config{.m = 192, .n = 176, .consumers = 3, .cluster = kShareA},
        Config{.m = 192, .n = 160, .consumers = 3},
        Config{.m = 256, .n = 144},
        Config{.m = 192, .n = 144, .consumers = 3, .deep = true},
        Config{.m = 256, .n = 136},
        Config{.m = 192, .n = 136, .consumers = 3, .cluster = kShareA},
        Config{.m = 256, .n = 120},
        Config{.m = 192, .n = 112, .consumers = 3},
        Config{.m = 256, .n = 104},
        Config{.m = 256, .n =  80},
        Config{.m = 128, .n = 208, .cluster = kShareB},
        Config{.m = 128, .n = 200},
        Config{.m = 128, .n = 168},
        Config{.m = 128, .n = 160},
        Config{.m = 128, .n = 160, .deep = true},
        Config{.m = 128, .n = 144, .deep = true},
        Config{.m = 128, .n = 136, .cluster = kShareA, .deep = true},
        Config{.m = 128, .n = 120},
        Config{.m = 192, .n = 120, .consumers = 3},
        Config{.m = 128, .n = 112, .deep = true},
        Config{.m = 192, .n = 104, .consumers = 3},
        Config{.m = 256, .n =  96},
        Config{.m = 192, .n =  88, .consumers = 3, .cluster = kShareA, .deep = true},
        Config{.m = 192, .n =  88, .consumers = 3, .deep = true},
        Config{.m = 128, .n = 104, .deep = true},
        Config{.m =  64, .n = 104, .consumers = 1},
        Config{.m = 128, .n =  88},
        Config{.m = 128, .n =  96, .deep = true},
        Config{.m = 128, .n =  80, .deep = true},
        Config{.m =  64, .n =  80, .consumers = 1},
        Config{.m = 128, .n =  72, .deep = true},
        Config{.m = 128, .n =  56, .deep = true},
        Config{.m = 224, .n =  64, .consumers = 1, .swapped = true, .deep = true},
        Config{.m = 224, .n = 128, .cluster = kShareA, .swapped = true},
        Config{.m = 176, .n = 128, .swapped = true},
        Config{.m = 160, .n = 256, .swapped = true},
        Config{.m = 160, .n = 128, .swapped = true},
        Config{.m = 168, .n = 128, .swapped = true},
        Config{.m = 160, .n =  64, .consumers = 1, .cluster = kShareA, .swapped = true},
        Config{.m = 144, .n = 128, .swapped = true, .deep = true},
        Config{.m = 112, .n = 128, .swapped = true, .deep = true},
        Config{.m = 112, .n = 256, .swapped = true},
        Config{.m =  96, .n = 128, .swapped = true, .deep = true},
        Config{.m =  80, .n = 128, .cluster = kShareA, .swapped = true, .deep = true},
        Config{.m = 112, .n =  64, .consumers = 1, .swapped = true},
        Config{.m =  96, .n =  64, .consumers = 1, .swapped = true},
        Config{.m =  96, .n =  64, .consumers = 1, .cluster = kShareA, .swapped = true},
        Config{.m =  80, .n =  64, .consumers = 1, .swapped = true},
        Config{.m =  72, .n =  64, .consumers = 1, .swapped = true},
        Config{.m =  48, .n =  64, .consumers = 1, .swapped = true},
        Config{.m = 128, .n =  48},
        Config{.m =  64, .n =  32, .consumers = 1, .deep = true},
        Config{.m =  64, .n =  32, .consumers = 1, .cluster = kShareA, .deep = true},
        Config{.m = 128, .n =  96, .cluster = kShareA},
        Config{.m =  64, .n =  48, .consumers = 1},
        Config{.m = 192, .n = 152, .consumers = 3, .cluster = kShareA},
        Config{.m = 192, .n =  64, .consumers = 3, .cluster = kShareA},
        Config{.m = 128, .n =  96, .cluster = kShareB},
        Config{.m = 128, .n =  32},
        Config{.m =  64, .n = 128, .consumers = 1, .cluster = {4, 1}},
        Config{.m =  64, .n =  32, .consumers = 1, .cluster = {4, 1}},
        Config{.m =  64, .n =   8, .consumers = 1, .blocksPerSm = 2}}));

constexpr auto kTf32Tiles = join(
    inLayouts(kBIsKMajor, std::array{
        Config{.m = 128, .n = 256, .cluster = kShareB, .alsoTurnsB = true},
        Config{.m = 128, .n = 192, .cluster = kShareB, .alsoTurnsB = true},
        Config{.m = 128, .n = 128, .cluster = kShareB},
        Config{.m = 128, .n = 128, .alsoTurnsB = true},
        Config{.m = 128, .n =  64},
        Config{.m =  64, .n = 128, .consumers = 1, .blocksPerSm = 2},
        Config{.m =  64, .n =  64, .consumers = 1, .blocksPerSm = 2},
        Config{.m =  64, .n =  16, .consumers = 1, .blocksPerSm = 2}}),
    inLayouts(kTn, std::array{
        Config{.m = 256, .n = 192, .cluster = kShareA},
        Config{.m = 128, .n = 160},
        Config{.m = 128, .n =  96},
        Config{.m = 128, .n = 128, .cluster = kShareB, .pingPong = true}}),
    inLayouts(std::array{Layout::nt}, std::array{
        Config{.m = 256, .n = 128, .cluster = kShareA}}),
    inLayouts(kBIsTransposed, std::array{
        Config{.m = 256, .n = 128},
        Config{.m = 128, .n = 128},
        Config{.m = 128, .n =  64},
        Config{.m =  64, .n =  64, .consumers = 1}}));

constexpr auto kSplitTiles = join(
    inLayouts(kAllLayouts, std::array{
        Config{.m = 128, .n = 128, .cluster = kShareB},
        Config{.m = 128, .n = 128, .shallow = true},
        Config{.m = 128, .n =  96},
        Config{.m = 128, .n =  64},
        Config{.m = 128, .n =  32},
        Config{.m =  64, .n = 128, .consumers = 1},
        Config{.m =  64, .n =  64, .consumers = 1}}),
    inLayouts(kBIsKMajor, std::array{
        Config{.m = 128, .n =  32, .blocksPerSm = 2},
        Config{.m =  64, .n =  32, .consumers = 1, .blocksPerSm = 2}}));

constexpr std::array kInt8Tiles{
    Config{.m = 128, .n = 256, .cluster = kShareB},
    Config{.m = 128, .n = 128, .cluster = kShareB, .pingPong = true},
    Config{.m = 128, .n = 128},
    Config{.m = 128, .n =  64},
    Config{.m =  64, .n =  64, .consumers = 1},
    Config{.m =  64, .n =  32, .consumers = 1, .blocksPerSm = 2}};

// Gradients come as E5M2, in large products.
constexpr std::array kMixedFp8Tiles{
    Config{.m = 256, .n = 128, .cluster = kShareA},
    Config{.m = 128, .n = 128}};

constexpr auto kFp8Tiles = join(kMixedFp8Tiles, std::array{
    Config{.m = 128, .n = 192, .cluster = kShareB},
    Config{.m = 128, .n = 160, .cluster = kShareB},
    Config{.m = 192, .n = 128, .consumers = 3, .cluster = kShareB},
    Config{.m = 192, .n =  64, .consumers = 3, .cluster = kShareA},
    Config{.m = 128, .n = 128, .cluster = kShareB},
    Config{.m = 128, .n = 128, .cluster = {2, 2}},
    Config{.m = 128, .n = 144, .cluster = kShareB},
    Config{.m = 128, .n =  96, .cluster = kShareB},
    Config{.m = 128, .n =  96},
    Config{.m = 128, .n =  88},
    Config{.m = 128, .n = 152, .cluster = kShareA, .deep = true},
    Config{.m = 128, .n = 120},
    Config{.m = 144, .n = 128, .swapped = true, .deep = true},
    Config{.m = 112, .n = 128, .swapped = true, .deep = true},
    Config{.m =  96, .n = 128, .swapped = true, .deep = true},
    Config{.m =  80, .n = 128, .cluster = kShareA, .swapped = true, .deep = true},
    Config{.m = 256, .n =  32},
    Config{.m = 192, .n =  48, .consumers = 3},
    Config{.m = 128, .n =  64, .cluster = kShareA},
    Config{.m = 128, .n =  64},
    Config{.m =  64, .n = 128, .consumers = 1, .blocksPerSm = 2},
    Config{.m =  64, .n =  64, .consumers = 1},
    Config{.m =  64, .n =  32, .consumers = 1, .blocksPerSm = 2},
    Config{.m =  64, .n =  16, .consumers = 1, .blocksPerSm = 2}});

constexpr std::array kFastFp8Tiles{
    Config{.m = 128, .n = 256, .cluster = kShareB},
    Config{.m = 128, .n = 128, .cluster = kShareB, .pingPong = true}};

constexpr auto kConfigs = join(
    ofType(DataType::bf16, Arithmetic::tensor, kHalfTiles),
    ofType(DataType::f16, Arithmetic::tensor, kHalfTiles),
    ofType(DataType::f32, Arithmetic::tf32, kTf32Tiles),
    ofType(DataType::f32, Arithmetic::splitBf16, kSplitTiles),
    ofType(DataType::i8, Arithmetic::tensor, kInt8Tiles),
    ofType(DataType::e4m3, Arithmetic::tensor, kFp8Tiles),
    ofType(DataType::e4m3, Arithmetic::fastSums, kFastFp8Tiles),
    ofType(DataType::e4m3E5m2, Arithmetic::tensor, kMixedFp8Tiles),
    ofType(DataType::e5m2E4m3, Arithmetic::tensor, kMixedFp8Tiles));
// clang-format on

}  // namespace switchblas::wgmma
