// The general family's configurations, which family.cu compiles, and their specs for the catalogue.
#pragma once

#include "core/kernel_spec.hpp"
#include "kernels/parts/config_list.hpp"

namespace switchblas::general {

struct Config {
  DataType input = DataType::f32;
};

constexpr auto kConfigs =
    forEach(&Config::input,
            std::array{DataType::f16, DataType::bf16, DataType::f32, DataType::f64, DataType::i8,
                       DataType::e4m3, DataType::e4m3E5m2, DataType::e5m2E4m3},
            std::array{Config{}});
constexpr int kThreads = 256;
constexpr int kBlocksPerSm = 4;

inline KernelSpec describe(Config config) {
  KernelSpec spec{.family = "general",
                  .input = config.input,
                  .tile = {32, kThreads / 32, 1},
                  .threads = kThreads,
                  .blocksPerSm = kBlocksPerSm,
                  .sumOrder = SumOrder::inRuns,
                  .universal = true};
  return named(spec);
}

}  // namespace switchblas::general
