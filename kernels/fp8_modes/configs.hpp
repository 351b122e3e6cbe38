// The wgmma kernels for block scales and for an FP8 D. Adding a tile is one line.
#pragma once

#include "kernels/wgmma/configs.hpp"

namespace switchblas::fp8_modes {

using wgmma::Config;
using wgmma::kShareA;
using wgmma::kShareB;
using wgmma::ofType;

constexpr std::array kFp8Inputs{DataType::e4m3, DataType::e4m3E5m2, DataType::e5m2E4m3};

// clang-format off
constexpr auto kLargeTiles = forEach(&Config::input, kFp8Inputs, std::array{
    Config{.m = 256, .n = 128, .cluster = kShareA}});

constexpr auto kOtherTiles = ofType(DataType::e4m3, Arithmetic::tensor, std::array{
    Config{.m = 192, .n = 128, .consumers = 3, .cluster = kShareB},
    Config{.m = 128, .n = 128},
    Config{.m = 128, .n =  64}});

constexpr auto kFastTiles = ofType(DataType::e4m3, Arithmetic::fastSums, std::array{
    Config{.m = 128, .n = 256, .cluster = kShareB}});
// clang-format on

constexpr auto inMode(Fp8Mode mode, const auto& configs) {
  return forEach(&Config::fp8Mode, std::array{mode}, configs);
}

constexpr auto kConfigs = join(inMode(Fp8Mode::vectorsOfB, join(kLargeTiles, kOtherTiles)),
                               inMode(Fp8Mode::squaresOfB, join(kLargeTiles, kOtherTiles)),
                               inMode(Fp8Mode::output, join(kLargeTiles, kOtherTiles, kFastTiles)));

}  // namespace switchblas::fp8_modes
