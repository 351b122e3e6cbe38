// The numbers of the cost model that are fitted from timings. Each is a factor on a default that
// the model derives from the kernel and the device, so 1 means "as derived".
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "core/kernel_spec.hpp"

namespace switchblas {

enum class Term : uint8_t {
  launch,         // starting a kernel and filling its pipeline
  step,           // one k step of the busiest SM
  power,          // the same work spread over the card, which is limited by power
  padding,        // the share of a step that lies outside the matrices
  tile,           // writing a tile of D
  stepLatency,    // one k step of a block that waits for its loads
  tileLatency,    // starting and ending a tile
  drain,          // the last tile's write, which nothing overlaps
  smLoad,         // bytes into the busiest SM
  l2,             // bytes out of L2
  read,           // A and B out of DRAM, once
  reread,         // and again, where L2 cannot hold them
  write,          // D into DRAM
  oddA,           // a step whose A is not fully aligned
  oddB,           // the same for B
  oddC,           // writing a D that is not fully aligned
  partialTile,    // writing a slice's partial sums
  clusterLaunch,  // meeting in a cluster to add slices
  clusterByte,
  crowding,  // clusters whose blocks may share an SM while others are idle
  reduceLaunch,
  reduceByte,
  repackLaunch,
  repackByte,
  tileSetup,  // the instructions that start and end a tile, whatever its size
  tileGap,    // the part of a tile's latency that nothing hides
  ragged,     // a step, if an edge cuts some tiles
  shortRuns,  // DRAM traffic, if tiles take only short runs of each column
};

constexpr std::array<std::string_view, 28> kTermNames{
    "launch",       "step",     "power",         "padding",     "tile",          "step_latency",
    "tile_latency", "drain",    "sm_load",       "l2",          "read",          "reread",
    "write",        "odd_a",    "odd_b",         "odd_c",       "partial_tile",  "cluster_launch",
    "cluster_byte", "crowding", "reduce_launch", "reduce_byte", "repack_launch", "repack_byte",
    "tile_setup",   "tile_gap", "ragged",        "short_runs"};

constexpr float kMinFactor = 0.001F;
constexpr float kMaxFactor = 1000.0F;

struct Factors {
  std::array<float, kTermNames.size()> values = [] {
    std::array<float, kTermNames.size()> ones{};
    ones.fill(1);
    return ones;
  }();

  constexpr float operator[](Term term) const { return values[static_cast<size_t>(term)]; }
  bool operator==(const Factors&) const = default;
};

Factors operator*(Factors left, const Factors& right);

// A kernel's factors are the product of the entries under its three scopes; a missing one is 1.
using ModelConstants = std::map<std::string, Factors, std::less<>>;

// From wide to narrow: "all", its family and arithmetic, itself. An f16 kernel shares the scopes
// of its bf16 twin.
using Scopes = std::array<std::string, 3>;
Scopes scopesOf(const KernelSpec& spec);

Factors factorsOf(const ModelConstants& constants, const KernelSpec& spec);

}  // namespace switchblas
