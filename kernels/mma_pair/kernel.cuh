// Start here for the mma_pair family. f16_pair/pack.cu has written both operands as scaled f16
// parts. One block takes one item of the schedule:
//
//   feeder.cuh, loop.cuh      packed tiles -> the ring -> scaled sums
//   f16_pair/unscale.cuh      -> sums, and those that the guard refuses
//   redo.cuh                  takes those again, from the operands themselves
//   parts/tile_epilogue.cuh
//
// The ring, the fallback's step and the tile of sums take turns in the same shared memory.
#pragma once

#include <utility>

#include "kernels/f16_pair/unscale.cuh"
#include "kernels/mma_pair/loop.cuh"
#include "kernels/mma_pair/redo.cuh"
#include "kernels/parts/tile_epilogue.cuh"

namespace switchblas::mma_pair {

__device__ inline const f16_pair::LineNote* notesFrom(const PackedOperand& operand, int batch,
                                                      int slice, int line) {
  const char* const notes = operand.data + operand.noteAt(batch, slice, line);
  __builtin_assume(__isGlobal(notes));
  return reinterpret_cast<const f16_pair::LineNote*>(notes);
}

// Each phase of the kernel asks anew. Otherwise all that follows from it stays in registers.
__device__ inline Work ownWork(const GemmArgs& args) {
  return args.schedule.at(ptx::pinned(static_cast<int>(blockIdx.x)));
}

// Calls `use` with the Unscaler of one strip. For a whole warp.
template <Blocking kBlocking, class Use>
__device__ void withUnscaler(const GemmArgs& args, const Work& work, int strip, Use use) {
  const Warp<kBlocking> warp;
  const int slice = sliceOf(args.schedule, work);
  const f16_pair::Share share{.args = args,
                              .row = work.row + warp.firstRowOf(strip),
                              .column = work.column + warp.corner.n,
                              .batch = work.batch,
                              .depths = {work, kStepDepth, args.problem},
                              .layout = warp.layout};
  use(f16_pair::Unscaler<Warp<kBlocking>::kStrip>(
      share, notesFrom(args.packedA, work.batch, slice, share.row),
      notesFrom(args.packedB, work.batch, slice, share.column)));
  // Judging a group lets the lanes part.
  __syncwarp();
}

template <Blocking kBlocking>
__device__ void unscaleStrips(const GemmArgs& args, typename Warp<kBlocking>::Sums& sums,
                              typename Warp<kBlocking>::Sums& crossSums,
                              typename Warp<kBlocking>::Masks& refused) {
  static_assert(Warp<kBlocking>::kStrips == 2);
  const Work work = ownWork(args);
  // First for both strips, which frees the registers that judging needs.
#pragma unroll
  for (int strip = 0; strip < 2; ++strip) {
    withUnscaler<kBlocking>(args, work, strip, [&](const auto& unscaler) {
      unscaler.addCrossSums(sums[strip], crossSums[strip]);
    });
  }
  // The guard is long, so this loop stays rolled, and the strips change places after each round.
#pragma unroll 1
  for (int strip = 0; strip < 2; ++strip) {
    refused[0] = refused[1];
    withUnscaler<kBlocking>(args, ownWork(args), strip, [&](const auto& unscaler) {
      refused[1] = unscaler.unscale(sums[0]).all;
    });
#pragma unroll
    for (int i = 0; i < Warp<kBlocking>::kSumsPerStrip; ++i) std::swap(sums[0][i], sums[1][i]);
  }
}

// A barrier, as ptx::syncBlock().
__device__ inline bool anyInBlock(bool holds) {
  ptx::jitter();
  const bool any = __syncthreads_or(holds ? 1 : 0) != 0;
  ptx::jitter();
  return any;
}

template <Blocking kBlocking>
__device__ __forceinline__ void gemm(const GemmArgs& args) {
  using OwnWarp = Warp<kBlocking>;
  using AccTile = AccumulatorTile<float, kBlocking.tile.m, kBlocking.tile.n>;
  // One by one, each sum loads its two lines anew. A tile shares them, but takes every sum.
  constexpr int kMostOneByOne = kBlocking.warpTile().m * kBlocking.warpTile().n / 128;
  static_assert(sizeof(AccTile) <= ringBytes(kBlocking));
  extern __shared__ __align__(kBankRowBytes) char memory[];
  const Work work = args.schedule.at(static_cast<int>(blockIdx.x));
  ptx::awaitPriorKernels<false>();

  typename OwnWarp::Sums sums = {};
  typename OwnWarp::Sums crossSums = {};
  multiplySteps<kBlocking>(args, work, ptx::sharedAddress(memory), sums, crossSums);
  ptx::admitNextKernel();

  typename OwnWarp::Masks refused;
  unscaleStrips<kBlocking>(args, sums, crossSums, refused);
  int count = 0;
#pragma unroll
  for (const auto& mask : refused) count += mask.count();
  count = static_cast<int>(__reduce_add_sync(kFullWarp, count));
  // Past this barrier no warp reads the ring.
  const bool isCrowded = anyInBlock(count > kMostOneByOne);
  if (__builtin_expect(isCrowded, false))
    redoAsTile<kBlocking>(args, ownWork(args), reinterpret_cast<float*>(memory), count > 0, refused,
                          sums);

  auto& tile = *reinterpret_cast<AccTile*>(memory);
  const OwnWarp warp;
#pragma unroll
  for (int strip = 0; strip < OwnWarp::kStrips; ++strip) {
#pragma unroll
    for (int i = 0; i < OwnWarp::kSumsPerStrip; ++i)
      tile.at(warp.rowOf(strip, i), warp.columnOf(i)) = sums[strip][i];
  }
  if (__builtin_expect(count > 0 && !isCrowded, false))
    redoOneByOne<kBlocking>(args, ownWork(args), refused, tile);
  // A thread drains what other warps have written.
  ptx::syncBlock();
  finishTile<DataType::f32>(args, ownWork(args), &tile,
                            {static_cast<int>(threadIdx.x), kBlocking.threads()});
}

}  // namespace switchblas::mma_pair
