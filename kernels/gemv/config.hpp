// Matrix times a few vectors on CUDA cores. A streams through registers once, 16 bytes at a time,
// and the warps of a block share out k.
#pragma once

#include "core/kernel_spec.hpp"
#include "kernels/parts/config_list.hpp"

namespace switchblas::gemv {

constexpr int kWarps = 4;
constexpr int kThreads = 32 * kWarps;

struct Config {
  DataType input = DataType::f32;
  Layout layout = Layout::tn;
  int n = 1;

  constexpr bool kMajor() const { return transposesA(layout); }
  constexpr int perChunk() const { return 16 / sizeOf(input); }
  // A thread's chunks run along k in a k-major A, and along m otherwise.
  constexpr int threadsDown() const { return kMajor() ? 1 : 8; }
  constexpr int rowsPerThread() const { return kMajor() ? 4 : perChunk(); }
  constexpr int depthPerThread() const { return kMajor() ? perChunk() : 4; }
  constexpr int stepsInFlight() const { return n == 1 ? 4 : 2; }
  constexpr int blocksPerSm() const { return n > 1 || transposesB(layout) ? 3 : 4; }
  constexpr Tile tile() const {
    return {threadsDown() * rowsPerThread(), n, kThreads / threadsDown() * depthPerThread()};
  }
};

constexpr auto kConfigs = join(
    forEach(&Config::input, std::array{DataType::bf16, DataType::f16, DataType::f32, DataType::f64},
            std::array{
                Config{.layout = Layout::tn, .n = 1},
                Config{.layout = Layout::tn, .n = 4},
                Config{.layout = Layout::nn, .n = 1},
                Config{.layout = Layout::nn, .n = 4},
                Config{.layout = Layout::tt, .n = 1},
                Config{.layout = Layout::nt, .n = 1},
            }),
    std::array{Config{.input = DataType::f32, .layout = Layout::tn, .n = 8}});

}  // namespace switchblas::gemv
