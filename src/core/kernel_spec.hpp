// What the rest of the library knows about a kernel. Each family derives it from the same Config
// that the kernel is compiled with.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/device_info.hpp"
#include "core/fp8_modes.hpp"
#include "core/problem.hpp"

namespace switchblas {

struct Tile {
  int m = 0;
  int n = 0;
  int k = 0;
};

// Blocks that work on neighbouring tiles and share their loads.
struct Cluster {
  int m = 1;
  int n = 1;

  constexpr int size() const { return m * n; }
};

// How a kernel multiplies.
enum class Arithmetic : uint8_t {
  cudaCore,   // fused multiply-adds
  tensor,     // tensor cores on the inputs as they are
  tf32,       // tensor cores on f32 inputs rounded to TF32
  splitBf16,  // tensor cores on f32 inputs written as three bf16 parts
  fastSums,   // tensor cores on FP8, whose sums are never promoted to FP32 adds
  residues,   // INT8 tensor cores on the residues of f64 inputs
  f16Pair,    // tensor cores on f32 inputs that a pass has packed as two scaled f16 parts
  f16Scaled,  // the same with one part, which has the bits of TF32
};

constexpr bool isPacked(Arithmetic arithmetic) { return arithmetic >= Arithmetic::f16Pair; }
constexpr bool roundsToTf32(Arithmetic arithmetic) {
  return arithmetic == Arithmetic::tf32 || arithmetic == Arithmetic::f16Scaled;
}

// Kernels of one input type and one order add alike, as long as k is not split. Slowest first.
enum class SumOrder : uint8_t {
  ofItsOwn,        // like no other kernel
  inRuns,          // one thread, in short runs that join in FP64
  oneByOne,        // one thread, product after product
  splitSteps,      // the three-part split, a step of 32 at a time
  warpTiles,       // tensor cores of one warp, in the tile that every type has
  warpgroupTiles,  // tensor cores of one warpgroup, in any tile
};

// Kernels index rows, columns, k and tiles in 32 bits unless their spec says otherwise.
constexpr int64_t kMaxIndex = (int64_t{1} << 31) - (int64_t{1} << 16);

struct SizeLimits {
  int64_t m = kMaxIndex;
  int64_t n = kMaxIndex;
  int64_t k = kMaxIndex;
};

struct KernelSpec {
  static constexpr int kUsualNativeSm = 90;

  std::string name;
  std::string twinName;  // of the bf16 kernel whose timings hold for this f16 one, or else its own
  std::string_view family;
  int minSm = 80;
  int maxSm = std::numeric_limits<int>::max();
  // Only its machine code for this architecture has clusters, and the wait that lets a launch
  // overlap the one before. Later GPUs would run PTX for sm_80, which has neither.
  int nativeSm = kUsualNativeSm;
  Form form = Form::real;  // a kernel of another is launched as a pass of its method
  bool solves = false;     // for TRSM's diagonal blocks, and likewise launched as a pass
  Fp8Mode fp8Mode = Fp8Mode::plain;
  DataType input = DataType::f32;
  std::optional<DataType> secondInput;  // that it serves under the same name
  Arithmetic arithmetic = Arithmetic::cudaCore;
  std::optional<Layout> layout;  // empty: any
  Tile tile;
  int stages = 1;
  Cluster cluster;
  int threads = 0;
  int sharedBytes = 0;
  int blocksPerSm = 1;  // as many as its registers allow; see residentBlocks()
  SizeLimits limits;

  // Rounded adds that one step of k makes to the longest running sum. 0 if tensor cores keep that
  // sum, since they truncate.
  int addsPerStep = 0;
  SumOrder sumOrder = SumOrder::ofItsOwn;
  // Of 16-bit inputs on one SM, if it has its architecture's own instructions. 0 for the portable
  // ones, whose rate goes by the device.
  int tensorFlopsPerCycle = 0;

  int tilesPerBlock = 1;        // that one block works on side by side
  bool persistent = false;      // one grid of resident blocks walks over all the tiles
  bool needsAlignment = false;  // A and B are repacked unless they are fully aligned
  bool turnsB = false;          // a transposed B is always repacked, with k contiguous
  bool splitsK = false;         // can write partial sums for the reduce pass
  bool reducesInCluster = false;
  bool fusesSlowly = false;  // some epilogues take a slower way out; see isSlowedByEpilogue()
  // Serves every problem of its input type, k = 0 included, and has no Schedule.
  bool universal = false;

  constexpr bool takes(DataType type) const { return type == input || type == secondInput; }
  // Its method's other passes, or products, take much of the time.
  constexpr bool isOneStepOfMany() const { return solves || arithmetic == Arithmetic::residues; }
  constexpr bool isPlain() const {
    return form == Form::real && fp8Mode == Fp8Mode::plain && !isOneStepOfMany();
  }
};

// Names a spec that is otherwise complete. "sm90_wgmma_bf16_tn_128x256x64_s4_c2": architecture,
// family, arithmetic, layout, tile, stages, cluster, then the family's own `suffix`.
KernelSpec named(KernelSpec spec, std::string_view suffix = {});

// The index of the kernel called `name`.
std::optional<int> findKernel(std::span<const KernelSpec> specs, std::string_view name);

// Blocks of this kernel that one SM holds at a time; 0 if not even one fits.
int residentBlocks(const KernelSpec& spec, const DeviceInfo& device);

std::string_view nameOf(Arithmetic arithmetic);

}  // namespace switchblas
