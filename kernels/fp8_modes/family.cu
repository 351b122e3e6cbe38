// The wgmma kernel for block scales and for an FP8 D. whyFp8ModeIsUncovered() states their limits.
#include "kernels/parts/shard.cuh"
#include "kernels/wgmma/configs.hpp"
#include "kernels/wgmma/kernel.cuh"

namespace switchblas::wgmma {
namespace {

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

constexpr auto kModeConfigs =
    join(inMode(Fp8Mode::vectorsOfB, join(kLargeTiles, kOtherTiles)),
         inMode(Fp8Mode::squaresOfB, join(kLargeTiles, kOtherTiles)),
         inMode(Fp8Mode::output, join(kLargeTiles, kOtherTiles, kFastTiles)));

}  // namespace
}  // namespace switchblas::wgmma

namespace switchblas {

void SWITCHBLAS_APPEND_SHARD(Catalogue& catalogue) {
  forEachInShard<wgmma::kModeConfigs>([&]<class C>(C) { wgmma::addKernel<C>(catalogue); });
}

}  // namespace switchblas
