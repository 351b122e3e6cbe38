// The second launch of a grouped call: the ring of kernels/tma and the wgmma family's main loop and
// epilogue, over a list of tiles that each have their own tensor maps and their own width.
#pragma once

#include "kernels/grouped/lists.cuh"
#include "kernels/wgmma/kernel.cuh"

namespace switchblas::grouped {

using wgmma::Config;
using wgmma::Shared;

// Calls `visit(tile, next)` for each tile of this cluster. `next` is empty at the end, and is read
// early so that nothing waits for it.
template <Config kConfig, class Visit>
__device__ void forEachTile(const Lists& lists, Visit visit) {
  constexpr int kBlocks = kConfig.cluster.size();
  const Share share{lists.tileCount, static_cast<int>(gridDim.x / kBlocks),
                    static_cast<int>(blockIdx.x / kBlocks)};
  const int turns = share.turns();
  ListedTile tile = lists.tiles[share.tileAt(0)];
#pragma unroll 1
  for (int turn = 1; turn <= turns; ++turn) {
    const ListedTile next = turn < turns ? lists.tiles[share.tileAt(turn)] : ListedTile{};
    visit(tile, next);
    tile = next;
  }
}

template <Config kConfig>
__device__ void loadStep(const tma::TensorMaps& maps, const ListedTile& tile, int step,
                         uint32_t stage, ptx::Barrier& full) {
  using Walk = wgmma::WorkWalk<kConfig>;
  constexpr int kBytesA = kConfig.a().bytes();
  constexpr int kSharers = kConfig.b().sharers;
  constexpr ptx::RankMask kEveryBlock{tma::spacedBits(kSharers, 1)};
  const int bytesB = tile.width * tma::kLineBytes;
  const auto loadB = [&](int offset, ptx::Corner at) {
    if (offset < bytesB) ptx::multicastBox(stage + kBytesA + offset, maps.b, at, full, kEveryBlock);
  };
  full.arriveExpecting(kBytesA + bytesB);
  tma::forEachBox<kConfig.stage(), kConfig.a()>(
      0, tile.row + Walk::rowInCluster(), step, 0,
      [&](int offset, ptx::Corner at) { ptx::loadBox(stage + offset, maps.a, at, full); });
  if constexpr (kConfig.b().kMajor) {
    const int line = Walk::rankDown() * tile.width / kSharers;
    loadB(line * tma::kLineBytes, {step * kConfig.k(), line, 0});
  } else {
    tma::forEachBox<kConfig.stage(), kConfig.b()>(Walk::rankDown(), 0, step, 0, loadB);
  }
}

// Also for the consumers, which use D's map only after a stage that the producer filled later.
__device__ inline void acquireMaps(const Lists& lists, const ListedTile& tile) {
  if (tile.steps == 0) return;
  const tma::TensorMaps& maps = lists.strips[tile.strip].maps;
  ptx::acquireTensorMaps(maps.a, maps.b, maps.d);
  ptx::prefetchTensorMap(maps.a);
  ptx::prefetchTensorMap(maps.b);
}

template <Config kConfig>
__device__ void produce(const Lists& lists, Shared<kConfig>& shared) {
  ptx::awaitPriorKernels<false>();
  tma::Cursor<kConfig.stages()> place;
  bool isFirst = true;
  forEachTile<kConfig>(lists, [&](const ListedTile& tile, const ListedTile& next) {
    const auto loadSteps = [&](int first, int end) {
#pragma unroll 1
      for (int step = first; step < end; ++step, place.next()) {
        shared.loads.awaitEmpty(place);
        loadStep<kConfig>(lists.strips[tile.strip].maps, tile, step,
                          ptx::sharedAddress(shared.a(place.stage)),
                          shared.loads.full[place.stage]);
      }
    };
    if (isFirst) acquireMaps(lists, tile);
    isFirst = false;
    // Halfway through, a full ring hides the fences.
    loadSteps(0, tile.steps / 2);
    acquireMaps(lists, next);
    loadSteps(tile.steps / 2, tile.steps);
  });
  ptx::admitNextKernel();
  shared.loads.awaitLastReleases(place);
}

template <Config kConfig>
__device__ GemmArgs argsOf(const Product& p, DataType output) {
  return {{.m = p.m, .n = p.n, .k = p.k, .output = output},
          {.c = {p.c, p.ldc}, .d = {p.c, p.ldc}, .alpha = {p.alpha}, .beta = {p.beta}}};
}

// For k = 0, and for the unaligned inputs that cuBLAS does not take at all. Slow.
template <Config kConfig>
__device__ void multiplyOnCudaCores(const Product& p, const GemmArgs& args, int firstRow) {
  using In = Element<kConfig.input>;
  constexpr bool kMajorA = kConfig.a().kMajor;
  constexpr bool kMajorB = kConfig.b().kMajor;
  const int64_t row = firstRow + threadIdx.x % kConfig.m;
  if (row >= p.m) return;
  withOutputOfBatch<kConfig.input>(args, 0, [&](const auto& output) {
#pragma unroll 1
    for (int64_t column = threadIdx.x / kConfig.m; column < p.n; column += kConfig.consumers) {
      const In* a = static_cast<const In*>(p.a) + row * (kMajorA ? p.lda : 1);
      const In* b = static_cast<const In*>(p.b) + column * (kMajorB ? p.ldb : 1);
      float sum = 0;
#pragma unroll 4
      for (int i = 0; i < p.k; ++i, a += kMajorA ? 1 : p.lda, b += kMajorB ? 1 : p.ldb) {
        sum += static_cast<float>(*a) * static_cast<float>(*b);
      }
      output.store(row, column, sum);
    }
  });
}

template <Config kConfig>
__device__ void consume(const Lists& lists, Shared<kConfig>& shared, int consumer) {
  constexpr int kGrain = widthGrainOf(kConfig.layout);
  // Each tile's Epilogue starts with the first of two buffers, so it must end with the second.
  static_assert(kConfig.n / kConfig.chunkColumns(2) % 2 == 0);
  static_assert(kConfig.m == wgmma::kGroupThreads && kConfig.blocksPerConsumer() == 1);
  ptx::awaitPriorKernels<false>();
  wgmma::StageReader<kConfig> reader(shared, consumer);
  forEachTile<kConfig>(lists, [&](const ListedTile& tile, const ListedTile&) {
    const Strip& strip = lists.strips[tile.strip];
    const Product product = strip.product;
    const GemmArgs args = argsOf<kConfig>(product, lists.output);
    wgmma::Epilogue<kConfig> epilogue(args, strip.maps, shared, consumer, reader.firstRow());
    if (tile.steps == 0) {
      return multiplyOnCudaCores<kConfig>(product, args,
                                          tile.row + wgmma::WorkWalk<kConfig>::rowInCluster());
    }
    const Work work{.row = tile.row};
    epilogue.prepare(work);
    wgmma::Accumulators<kConfig> acc;
    wgmma::withConstant<kMaxWidth / kGrain>(tile.width / kGrain - 1, [&](auto index) {
      // ptxas serialises loops that share their accumulators. The zeros lie outside the strip.
      constexpr int kCount = (index + 1) * kGrain / 2;
      float narrow[1][kCount];
      wgmma::runMainLoop(reader, narrow, tile.steps, [] {});
#pragma unroll
      for (int i = 0; i < kMaxWidth / 2; ++i) acc[0][i] = i < kCount ? narrow[0][i] : 0;
    });
    epilogue.store(acc, work);
  });
  // Shared memory must outlive the stores that read it.
  ptx::awaitStoreReads();
}

// Profilers show this name, which is that of the log.
template <DataType kInput, Layout kLayout>
__global__ void __launch_bounds__(configOf(kInput, kLayout).threads(), 1)
    sm90_wgmma_grouped(const Lists lists) {  // NOLINT(readability-identifier-naming)
  constexpr Config kConfig = configOf(kInput, kLayout);
  constexpr wgmma::Registers kRegisters = kConfig.registers();
  auto& shared = ptx::dynamicShared<Shared<kConfig>>();
  // The shuffle tells the compiler that a warp's threads agree on it.
  const int warp = __shfl_sync(kFullWarp, static_cast<int>(threadIdx.x / kWarpSize), 0);
  const int group = warp / wgmma::kGroupWarps;
  wgmma::initRings(shared);
  if (group == kConfig.producerGroup()) {
    ptx::shrinkRegisters<kRegisters.producer>();
    if (warp % wgmma::kGroupWarps == 0 && ptx::electOne()) produce(lists, shared);
  } else {
    ptx::growRegisters<kRegisters.consumer>();
    consume(lists, shared, group);
  }
}

}  // namespace switchblas::grouped
