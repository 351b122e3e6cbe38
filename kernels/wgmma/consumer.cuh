// The consumer: a warpgroup that, for each of its tiles, runs a main loop over k and then the
// epilogue. A kernel has one of four main loops, and a copy of it for each of its shortcuts.
#pragma once

#include "kernels/wgmma/add_loaded_c.cuh"
#include "kernels/wgmma/epilogue.cuh"
#include "kernels/wgmma/fp8_epilogue.cuh"
#include "kernels/wgmma/loop_fp8.cuh"
#include "kernels/wgmma/loop_plain.cuh"
#include "kernels/wgmma/loop_split.cuh"
#include "kernels/wgmma/loop_tf32.cuh"
#include "kernels/wgmma/shortcuts.cuh"
#include "kernels/wgmma/swapped_epilogue.cuh"

namespace switchblas::wgmma {

template <Config kConfig>
using EpilogueOf = std::conditional_t<
    kConfig.swapped, SwappedEpilogue<kConfig>,
    std::conditional_t<kConfig.writesFp8(), Fp8Epilogue<kConfig>, Epilogue<kConfig>>>;

// Only the plain loop calls `issued`, so only it can play ping-pong by the tile.
template <Config kConfig, class Acc, class Issued>
__device__ void runMainLoop(StageReader<kConfig>& reader, Acc& acc, int steps, Issued issued) {
  static_assert(!kConfig.pingPong || kConfig.mainLoop() == MainLoop::plain);
  __builtin_assume(steps > 0);
  if constexpr (kConfig.mainLoop() == MainLoop::plain) {
    plainLoop(reader, acc, steps, issued);
  } else if constexpr (kConfig.mainLoop() == MainLoop::fp8) {
    fp8Loop(reader, acc, steps);
  } else if constexpr (kConfig.mainLoop() == MainLoop::tf32) {
    tf32Loop(reader, acc, steps);
  } else {
    splitLoop(reader, acc, steps);
  }
}

// `stepsOfC` is how many stages of C follow each tile's last step of k.
template <Config kConfig, class TileEpilogue>
__device__ __forceinline__ void consumeTiles(const GemmArgs& args, const tma::TensorMaps& maps,
                                             tma::WorkSource items, Shared<kConfig>& shared,
                                             int consumer, int stepsOfC) {
  StageReader<kConfig> reader(shared, consumer);
  TileEpilogue epilogue(args, maps, shared, consumer, reader.firstRow());
  const Turns turns{consumer};
  // Gives consumer 0 the first turn.
  if (kConfig.stepsInTurns() && consumer == 1) turns.pass();

  for (WorkWalk<kConfig> walk{items}; walk.more(); walk.next()) {
    const int steps = walk.work().steps;
    if (kConfig.pingPong && walk.turn % 2 != consumer) {
      reader.skip(steps + stepsOfC);
      continue;
    }
    epilogue.prepare(walk.work());
    // Turns also keep a consumer from waiting on a stage a whole lap early.
    if (kConfig.pingPong && walk.turn > 0) turns.await();
    Accumulators<kConfig> acc;
    reader.markUniform();
    if constexpr (kConfig.scalesBlocks()) {
      fp8Loop(reader, acc, steps, kConfig.swapped && args.operands.scaleA.isVector);
    } else {
      runMainLoop(reader, acc, steps, [&] {
        if (!kConfig.pingPong || walk.isLast()) return;
        // The turn tells the other consumer that all the stages it skipped have landed. This one
        // still holds its last stage of k, so those of C must fit beside it.
        static_assert(!kConfig.pingPong || kConfig.stepsOfC() < kConfig.stages());
        reader.awaitNext(stepsOfC);
        turns.pass();
      });
    }
    if constexpr (kConfig.stepsOfC() > 0) {
      if (stepsOfC > 0) addLoadedC(reader, acc, maps.loadedC);
    }
    // Otherwise parts of the tile's place are kept from before the loop, and this tile spills.
    if constexpr (kConfig.pingPong && kConfig.isCrowded()) ptx::pinRegisters(walk.index);
    // These have no registers to keep the scalars in.
    if constexpr (kConfig.splits() && kConfig.blocksPerSm > 1) epilogue.readScalars();
    epilogue.store(acc, walk.work());
  }

  // Takes consumer 1's last pass, so that no barrier is left half full.
  if (kConfig.stepsInTurns() && consumer == 0) turns.await();
  epilogue.finish();
}

template <Config kConfig, Shortcut kShortcut>
constexpr bool kHasShortcut = hasShortcut(kConfig, kShortcut);

// Runs the loop of the call's shortcut, which is kShortcut or one before it.
template <Config kConfig, Shortcut kShortcut = Shortcut::plain>
__device__ __forceinline__ void consumeByShortcut(const GemmArgs& args, const tma::TensorMaps& maps,
                                                  tma::WorkSource items, Shared<kConfig>& shared,
                                                  int consumer) {
  if constexpr (kShortcut == Shortcut::none) {
    consumeTiles<kConfig, EpilogueOf<kConfig>>(args, maps, items, shared, consumer,
                                               maps.loadedC.isUsed() ? kConfig.stepsOfC() : 0);
  } else if (!kHasShortcut<kConfig, kShortcut> || maps.shortcut < kShortcut) {
    // ptxas puts the true side of each test last, so the plain loop comes first.
    constexpr auto kBefore = static_cast<Shortcut>(static_cast<int>(kShortcut) - 1);
    consumeByShortcut<kConfig, kBefore>(args, maps, items, shared, consumer);
  } else if constexpr (kHasShortcut<kConfig, kShortcut>) {
    consumeTiles<kConfig, ShortcutOf<kConfig, kShortcut>>(
        args, maps, items, shared, consumer,
        kShortcut == Shortcut::adding ? kConfig.stepsOfC() : 0);
  }
}

template <Config kConfig>
__device__ __forceinline__ void consume(const GemmArgs& args, const tma::TensorMaps& maps,
                                        tma::WorkSource items, Shared<kConfig>& shared,
                                        int consumer) {
  ptx::awaitPriorKernels<false>();
  consumeByShortcut(args, maps, items, shared, consumer);
}

}  // namespace switchblas::wgmma
