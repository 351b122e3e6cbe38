// Matrix times a few vectors on CUDA cores. A streams through registers once, 16 bytes at a time,
// and the warps of a block share out k.
#pragma once

#include "core/kernel_spec.hpp"
#include "kernels/parts/config_list.hpp"

namespace switchblas::gemv {

struct Config {
  DataType input = DataType::f32;
  Layout layout = Layout::tn;
  int n = 1;
  int chunks = 4;  // of A that a thread loads in one step
  int stepsInFlight = 2;
  int warps = 4;
  int blocksPerSm = 4;
  // Loads single elements, and so is as fast at any alignment. In a kernel's name this is "odd".
  bool unaligned = false;

  constexpr bool kMajor() const { return transposesA(layout); }
  constexpr int perChunk() const { return unaligned ? 1 : 16 / sizeOf(input); }
  // A thread's chunks run along k in a k-major A, and along m otherwise.
  constexpr int threadsDown() const { return kMajor() ? 1 : unaligned ? 32 : 8; }
  constexpr int rowsPerThread() const { return kMajor() ? chunks : perChunk(); }
  constexpr int depthPerThread() const { return kMajor() ? perChunk() : chunks; }
  constexpr int threads() const { return 32 * warps; }
  constexpr Tile tile() const {
    return {threadsDown() * rowsPerThread(), n, threads() / threadsDown() * depthPerThread()};
  }
};

inline KernelSpec describe(const Config& config) {
  KernelSpec spec{.family = "gemv",
                  .input = config.input,
                  .layout = config.layout,
                  .tile = config.tile(),
                  .threads = config.threads(),
                  .blocksPerSm = config.blocksPerSm,
                  .limits = {.n = config.n},
                  .addsPerStep = config.depthPerThread(),
                  .splitsK = true,
                  .reducesInCluster = true};
  return named(spec, config.unaligned ? "odd" : "");
}

// clang-format off
constexpr auto kConfigs = join(
    forEach(&Config::input, std::array{DataType::bf16, DataType::f16, DataType::f32, DataType::f64}, std::array{
        Config{.layout = Layout::tn, .n = 1, .blocksPerSm = 7},
        Config{.layout = Layout::tn, .n = 1, .warps = 8, .blocksPerSm = 3},
        Config{.layout = Layout::tn, .n = 4, .blocksPerSm = 3},
        Config{.layout = Layout::nn, .n = 1, .stepsInFlight = 4},
        Config{.layout = Layout::nn, .n = 4, .blocksPerSm = 3},
        Config{.layout = Layout::tn, .n = 1, .stepsInFlight = 4, .blocksPerSm = 8, .unaligned = true},
        Config{.layout = Layout::tn, .n = 4, .chunks = 8, .blocksPerSm = 3, .unaligned = true},
        Config{.layout = Layout::nn, .n = 1, .chunks = 8, .warps = 8, .unaligned = true},
        Config{.layout = Layout::nt, .n = 1, .chunks = 8, .warps = 8, .unaligned = true},
        Config{.layout = Layout::tt, .n = 1},
        Config{.layout = Layout::nt, .n = 1}}),
    std::array{
        Config{.input = DataType::f32, .n = 8, .chunks = 8, .stepsInFlight = 1, .warps = 2, .blocksPerSm = 6},
        Config{.input = DataType::f32, .n = 8, .chunks = 8, .stepsInFlight = 2, .warps = 4, .blocksPerSm = 2}});
// clang-format on

}  // namespace switchblas::gemv
