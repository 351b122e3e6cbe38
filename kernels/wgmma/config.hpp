// One line of configs.hpp is a Config. From it follow the kernel's roles, main loop, registers and
// shared memory, and on the host its name, spec and tensor maps.
#pragma once

#include <algorithm>
#include <numeric>

#include "core/fp8_modes.hpp"
#include "core/integer_math.hpp"
#include "core/kernel_spec.hpp"
#include "kernels/tma/stage_layout.hpp"

namespace switchblas::wgmma {

using tma::kLineBytes;
using tma::OperandTile;

constexpr int kGroupThreads = 128;
constexpr int kGroupWarps = 4;
constexpr int kBlockRows = 64;  // of one instruction
constexpr int kInstructionsPerStep = 4;
constexpr int kSplitParts = 3;

// Each has a file of its own, loop_<name>.cuh. That of `pair` is in kernels/f16_pair.
enum class MainLoop : uint8_t { plain, fp8, tf32, split, pair };

// For each thread of a role.
struct Registers {
  int producer = 0;
  int converter = 0;
  int consumer = 0;
};

struct Config {
  DataType input = DataType::bf16;
  Arithmetic arithmetic = Arithmetic::tensor;
  Layout layout = Layout::tn;
  int m = 0;
  int n = 0;
  int consumers = 2;
  Cluster cluster;  // blocks along m share B, and blocks along n share A
  int blocksPerSm = 1;
  // Each consumer takes whole tiles in turn, so that one's epilogue hides behind the other's loop.
  // In a kernel's name this is "alt".
  bool pingPong = false;
  // B takes the instruction's 64 rows and A its columns, so that m can be any multiple of 8. For TN
  // alone. In a kernel's name this is "swap".
  bool swapped = false;
  // Enters the catalogue a second time, for a transposed B that the repack pass turns first.
  bool alsoTurnsB = false;
  // Gives a converted stage to the epilogue, which matters more when k is short.
  bool shallow = false;
  // Takes all the stages that fit, and one from the epilogue, where the ring would otherwise not
  // outlast a load from DRAM.
  bool deep = false;
  Fp8Mode fp8Mode = Fp8Mode::plain;
  bool grouped = false;  // for kernels/grouped, which walks a list of tiles

  constexpr bool splits() const { return arithmetic == Arithmetic::splitBf16; }
  constexpr bool writesFp8() const { return fp8Mode == Fp8Mode::output; }
  constexpr bool scalesBlocks() const { return fp8Mode != Fp8Mode::plain && !writesFp8(); }

  // The tile as the instruction sees it.
  constexpr int height() const { return swapped ? n : m; }
  constexpr int width() const { return swapped ? m : n; }

  constexpr tma::StageLayout stage() const {
    const DataType loaded = arithmetic == Arithmetic::f16Scaled ? DataType::f16 : input;
    // Stale bits would look like values that the split cannot take.
    return {loaded, layout, m, n, cluster, splits()};
  }
  constexpr int k() const { return stage().k(); }
  constexpr OperandTile a() const { return stage().a(); }
  constexpr OperandTile b() const { return stage().b(); }
  constexpr int scaleBytes() const { return scalesBlocks() ? (m + n) * 4 : 0; }  // of a stage
  constexpr int stageBytes() const { return stage().bytes(); }

  // wgmma reads TF32 from shared memory only if it is k-major, but takes A from registers too.
  constexpr bool convertsB() const { return splits() || (input == DataType::f32 && !b().kMajor); }
  constexpr MainLoop mainLoop() const {
    if (splits()) return MainLoop::split;
    if (arithmetic == Arithmetic::f16Pair) return MainLoop::pair;
    if (isFp8(input) && arithmetic == Arithmetic::tensor) return MainLoop::fp8;
    return input == DataType::f32 && !a().kMajor ? MainLoop::tf32 : MainLoop::plain;
  }
  constexpr int convertedBytes() const {
    return convertsB() ? n * k() * (splits() ? kSplitParts * 2 : 4) : 0;
  }
  constexpr int convertedStages() const { return shallow || convertedBytes() > (24 << 10) ? 2 : 3; }

  // Where a second set of a step's sums fits in the registers.
  constexpr bool overlapsFp8Steps() const {
    return mainLoop() == MainLoop::fp8 && consumers <= 2 && blocksPerConsumer() == 1 &&
           width() * blocksPerSm <= 128;
  }
  // Loops that wait for every step's result play ping-pong by the step.
  constexpr bool stepsInTurns() const {
    return mainLoop() != MainLoop::plain && !overlapsFp8Steps() && consumers == 2 && width() >= 64;
  }
  constexpr int consumersPerTile() const { return pingPong ? 1 : consumers; }
  constexpr int blocksPerConsumer() const { return height() / kBlockRows / consumersPerTile(); }
  constexpr int producerGroup() const { return consumers + (convertsB() ? 1 : 0); }
  constexpr int threads() const {
    const bool producerIsGroup = movesRegisters() || scalesBlocks();
    return producerGroup() * kGroupThreads + (producerIsGroup ? kGroupThreads : 32);
  }
  // Block scales take the producer's spare warps.
  constexpr bool dealsTiles() const { return movesRegisters() && !scalesBlocks(); }

  // Registers move between whole warpgroups, so the producer is then one too.
  constexpr bool movesRegisters() const { return splits() || (consumers > 1 && blocksPerSm == 1); }
  // Together the warpgroups keep the registers that they start with: 168 each of three, or 128 each
  // of four, or 80 and 64 if two blocks share an SM.
  constexpr Registers registers() const {
    if (blocksPerSm > 1)
      return {.producer = 24, .converter = 40, .consumer = consumers > 1 ? 96 : 176};
    if (consumers == 3) return {.producer = 32, .consumer = 160};
    if (splits()) return {.producer = 24, .converter = 72, .consumer = 208};
    if (convertsB()) return {.producer = 40, .converter = 72, .consumer = 200};
    // These producers have more to keep than a place in the schedule.
    if (scalesBlocks() || grouped) return {.producer = 40, .consumer = 232};
    return {.producer = 24, .consumer = 240};
  }
  // An instruction must fit in the registers that a thread starts with, or the tile takes two.
  constexpr bool halvesWidth() const { return consumers == 3 && width() > 200; }
  constexpr bool isCrowded() const { return blocksPerConsumer() * width() > 256; }
  // For loads in flight beside a consumer's accumulators.
  constexpr int spareRegisters() const { return isCrowded() ? 12 : 32; }
  constexpr int packsOfCInFlight() const { return spareRegisters() < 16 ? 1 : 2; }

  constexpr int stagesBeside(int chunkColumns) const {
    constexpr int kBarrierBytes = 1024;
    const int mostStages = deep ? 16 : 12;
    const int fixedBytes = kReservedSharedBytes + kBarrierBytes +
                           convertedStages() * convertedBytes() +
                           consumers * 2 * kBlockRows * 4 * std::min(width(), chunkColumns);
    return std::min(mostStages, (tma::kSharedBytesPerSm / blocksPerSm - fixedBytes) /
                                    (stageBytes() + scaleBytes()));
  }
  // The epilogue stages chunks of 64 rows. It takes narrow ones where that buys a needed stage.
  constexpr int wideChunk() const {
    if (deep && !swapped && stagesBeside(8) > stagesBeside(16)) return 8;
    const bool needsStage = deep || (!shallow && stagesBeside(32) < 5);
    return needsStage && stagesBeside(16) > stagesBeside(32) ? 16 : 32;
  }
  constexpr int stages() const { return stagesBeside(wideChunk()); }
  constexpr int chunkColumns(int elementBytes) const {
    return std::min(width(), wideChunk() * 4 / elementBytes);
  }
  constexpr int chunkBytes() const { return kBlockRows * 4 * chunkColumns(4); }
  constexpr int storeBoxColumns(int elementBytes) const {
    return std::gcd(n, chunkColumns(elementBytes));
  }

  // The others have no registers to spare for it.
  constexpr bool preparesStores() const {
    if (fp8Mode != Fp8Mode::plain || grouped) return false;
    if (isPacked(arithmetic)) return n < 256;
    if (isFp8(input)) return blocksPerConsumer() == 1;
    return mainLoop() == MainLoop::plain && blocksPerConsumer() * n <= 320;
  }

  // See shortcut.hpp. Packed kernels run for too long to gain.
  constexpr bool hasShortcuts() const { return preparesStores() && !isPacked(arithmetic); }
  constexpr DataType usualOutput() const {
    if (isFp8(input)) return DataType::bf16;
    return input == DataType::i8 ? DataType::i32 : input;
  }

  // 0 if C never comes through the ring.
  constexpr int boxColumnsOfC() const {
    return sizeOf(input) == 2 && !swapped ? storeBoxColumns(2) : 0;
  }
  constexpr int stepsOfC() const {
    return boxColumnsOfC() > 0 ? stage().stepsOfC(boxColumnsOfC()) : 0;
  }

  // The tile of accumulators takes the place of the ring.
  constexpr bool reducesInCluster() const {
    return cluster.size() == 1 && !pingPong && (m + 4) * n * 4 <= stages() * stageBytes();
  }
};

// The parts of a split B, in their order in a converted stage.
enum class Part : uint8_t { lo, mid, hi };
constexpr int kGroupDepth = 8;  // of k
constexpr int kGroupsPerStep = 4;
constexpr int kGroupRowBytes = 2 * kGroupDepth;

// Where one group of k of one part starts, for a tile of `n` rows. Its rows follow each other
// without a swizzle, which lets an instruction take its two groups from anywhere.
constexpr unsigned groupOffset(int n, Part part, unsigned group) {
  return (static_cast<unsigned>(part) * kGroupsPerStep + group) * n * kGroupRowBytes;
}

}  // namespace switchblas::wgmma
