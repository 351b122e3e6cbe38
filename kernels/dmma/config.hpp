// The dmma family: FP64 on Hopper's tensor cores, which only mma.sync reaches. TMA feeds them, so
// the multiplying warps load nothing from global memory and meet at no barrier of the block.
#pragma once

#include "kernels/parts/config_list.hpp"
#include "kernels/tma/stage_layout.hpp"

namespace switchblas::dmma {

struct Config {
  Layout layout = Layout::nn;
  int m = 0;
  int n = 0;
  int warpsDown = 2;
  int warpsAcross = 2;
  int blocksPerSm = 1;
  Cluster cluster;

  constexpr tma::StageLayout stage() const { return {DataType::f64, layout, m, n, cluster}; }
  constexpr int warps() const { return warpsDown * warpsAcross; }
  constexpr int warpRows() const { return m / warpsDown; }
  constexpr int warpColumns() const { return n / warpsAcross; }
  // Registers move between whole warpgroups, so the producer is then one too.
  constexpr bool movesRegisters() const { return warpRows() * warpColumns() > 32 * 32; }
  constexpr bool dealsTiles() const { return movesRegisters(); }
  constexpr int threads() const { return 32 * (warps() + (movesRegisters() ? 4 : 1)); }
  constexpr int stages() const {
    constexpr int kBarrierBytes = 1024;
    constexpr int kMostStages = 8;
    const int room = tma::kSharedBytesPerSm / blocksPerSm - kReservedSharedBytes - kBarrierBytes;
    return std::min(kMostStages, room / stage().bytes());
  }
};

inline KernelSpec describe(const Config& config, int sharedBytes = 0) {
  const KernelSpec spec{.family = "dmma",
                        .minSm = 90,
                        .maxSm = 90,
                        .input = DataType::f64,
                        .arithmetic = Arithmetic::tensor,
                        .layout = config.layout,
                        .tile = {config.m, config.n, config.stage().k()},
                        .stages = config.stages(),
                        .cluster = config.cluster,
                        .threads = config.threads(),
                        .sharedBytes = sharedBytes,
                        .blocksPerSm = config.blocksPerSm,
                        .persistent = true,
                        .needsAlignment = true,
                        .splitsK = true};
  return named(spec, config.blocksPerSm > 1 ? "b" + std::to_string(config.blocksPerSm) : "");
}

// The k of a step that a thread holds in its `slot` of four, where `quarter` is its lane modulo 4.
// Any order serves that A and B share, and in this one no load of a swizzled tile has a bank
// conflict, whether k-major or not.
constexpr unsigned depthOf(unsigned quarter, unsigned slot) {
  return (quarter % 2 * 3 + quarter / 2 * 12) ^ (slot % 2 + slot / 2 * 4);
}

// Where the element (row, k) lies in an operand's tile.
constexpr unsigned offsetOf(tma::OperandTile tile, unsigned row, unsigned k) {
  return tile.kMajor ? tma::swizzled(row, k * 8)
                     : row / 16 * tile.stripBytes() + tma::swizzled(k, row % 16 * 8);
}

// clang-format off
constexpr auto kConfigs = join(
    forEach(&Config::layout, kAllLayouts, std::array{
        Config{.m = 128, .n = 128, .warpsAcross = 4},
        Config{.m = 128, .n =  64, .warpsDown = 4},
        Config{.m =  64, .n =  32, .blocksPerSm = 3}}),
    forEach(&Config::layout, std::array{Layout::nn, Layout::nt, Layout::tn}, std::array{
        Config{.m = 128, .n =  96, .warpsDown = 4},
        Config{.m =  64, .n =  64, .blocksPerSm = 2}}),
    forEach(&Config::layout, std::array{Layout::nn, Layout::tn}, std::array{
        Config{.m = 128, .n = 128, .warpsAcross = 4, .cluster = {2, 1}}}),
    std::array{
        Config{.layout = Layout::nn, .m = 128, .n = 32, .warpsDown = 4, .warpsAcross = 1, .blocksPerSm = 2}});
// clang-format on

}  // namespace switchblas::dmma
