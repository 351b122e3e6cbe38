// The f16_pair family: FP32 as two scaled f16 parts, and TF32 as one. Its kernels read packed
// copies, so each serves every layout and alignment. They are built from the parts of wgmma's.
#pragma once

#include "kernels/f16_pair/guard.hpp"
#include "kernels/parts/config_list.hpp"
#include "kernels/wgmma/host.hpp"

namespace switchblas::f16_pair {

using wgmma::Config;

inline KernelSpec describe(const Config& config, int sharedBytes = 0) {
  KernelSpec spec = wgmma::describe(config, sharedBytes);
  spec.family = "packed";
  spec.layout = std::nullopt;
  spec.limits.k = kLongestLine;
  spec.sumOrder = SumOrder::ofItsOwn;
  return named(spec);
}

// clang-format off
constexpr auto kConfigs = forEach(&Config::input, std::array{DataType::f32}, join(
    forEach(&Config::arithmetic, std::array{Arithmetic::f16Pair}, std::array{
        Config{.m = 128, .n = 128, .cluster = {2, 1}},
        Config{.m = 128, .n = 128},
        Config{.m = 128, .n =  96},
        Config{.m = 128, .n =  64}}),
    forEach(&Config::arithmetic, std::array{Arithmetic::f16Scaled}, std::array{
        Config{.m = 128, .n = 256, .cluster = {2, 1}},
        Config{.m = 128, .n = 192, .cluster = {2, 1}}})));
// clang-format on

}  // namespace switchblas::f16_pair
