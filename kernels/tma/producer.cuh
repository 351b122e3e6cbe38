// The start of a kernel's pipeline: one thread that has TMA load each step of each tile into the
// next free stage of a ring. It never touches the data, and runs ahead into the next tile.
#pragma once

#include "kernels/ptx/registers.cuh"
#include "kernels/ptx/tma.cuh"
#include "kernels/tma/ring.cuh"
#include "kernels/tma/tensor_maps.hpp"
#include "kernels/tma/work_walk.cuh"

namespace switchblas::tma {

// `count` bits, `stride` apart.
constexpr unsigned spacedBits(int count, int stride) {
  return ((1U << count * stride) - 1) / ((1U << stride) - 1);
}

// A bit for each block of the cluster that has this one's tile of A, or of B.
template <StageLayout kStage>
__device__ unsigned sharersOfA() {
  return spacedBits(kStage.cluster.n, kStage.cluster.m) << WorkWalk<kStage>::rankDown();
}

template <StageLayout kStage>
__device__ unsigned sharersOfB() {
  return spacedBits(kStage.cluster.m, 1) << WorkWalk<kStage>::rankAcross() * kStage.cluster.m;
}

// Calls `visit(offset in the tile, corner)` for each box in this block's share of one operand.
template <StageLayout kStage, OperandTile kTile, class Visit>
__device__ void forEachBox(int share, int row, int step, int batch, Visit visit) {
  const int line = share * kTile.boxLines();
  const int k = step * kStage.k();
#pragma unroll
  for (int strip = 0; strip < kTile.strips; ++strip) {
    visit(strip * kTile.stripBytes() + line * kLineBytes,
          kTile.kMajor ? ptx::Corner{k, row + line, batch}
                       : ptx::Corner{row + strip * kStage.k(), k + line, batch});
  }
}

// One operand, as the producer sees it.
struct Source {
  const CUtensorMap& map;
  const CUtensorMap& edge;
  ptx::CachePolicy policy;
  int rows;  // of op(A), or columns of op(B)
  int batch;
  unsigned sharers;  // a bit for each block that needs this one's boxes
};

template <StageLayout kStage, OperandTile kTile>
__device__ void loadShare(const Source& source, int share, int row, int step, uint32_t tile,
                          ptx::Barrier& full) {
  forEachBox<kStage, kTile>(share, row, step, source.batch, [&](int offset, ptx::Corner at) {
    const int rowsLeft = source.rows - (kTile.kMajor ? at.column : at.row);
    if (!kStage.zeroesOutside && rowsLeft <= 0) return;
    const bool isEdge = !kStage.zeroesOutside && kTile.kMajor && rowsLeft < kTile.boxLines();
    const CUtensorMap& map = isEdge ? source.edge : source.map;
    if constexpr (kTile.sharers > 1) {
      ptx::multicastBox(tile + offset, map, at, full, ptx::RankMask{source.sharers}, source.policy);
    } else {
      ptx::loadBox(tile + offset, map, at, full, source.policy);
    }
  });
}

template <StageLayout kStage>
__device__ void loadStep(const GemmArgs& args, const MapsWithEdges& maps, const Work& work,
                         int step, uint32_t stage, ptx::Barrier& full) {
  using Walk = WorkWalk<kStage>;
  // The map of an operand that all batches share has one batch.
  const auto batchIn = [&](const Matrix& matrix) {
    return matrix.batchStride == 0 ? 0 : work.batch;
  };
  const Source a{maps.a,
                 maps.edgeOfA,
                 maps.policyOfA,
                 static_cast<int>(args.problem.m),
                 batchIn(args.operands.a),
                 sharersOfA<kStage>()};
  const Source b{maps.b,
                 maps.edgeOfB,
                 maps.policyOfB,
                 static_cast<int>(args.problem.n),
                 batchIn(args.operands.b),
                 sharersOfB<kStage>()};
  const int row = work.row + Walk::rowInCluster();
  const int column = work.column + Walk::columnInCluster();
  // The shares that other blocks multicast count here too.
  full.arriveExpecting(kStage.zeroesOutside ? kStage.bytes()
                                            : kStage.a().bytesInside(a.rows - row) +
                                                  kStage.b().bytesInside(b.rows - column));
  loadShare<kStage, kStage.a()>(a, Walk::rankAcross(), row, step, stage, full);
  loadShare<kStage, kStage.b()>(b, Walk::rankDown(), column, step, stage + kStage.a().bytes(),
                                full);
}

// Loads the columns of C that follow `first` in this block's tile, as far as a stage holds them.
template <StageLayout kStage, int kBoxColumns>
__device__ void loadC(const TensorMaps& maps, const Work& work, int first, uint32_t stage,
                      ptx::Barrier& full) {
  using Walk = WorkWalk<kStage>;
  constexpr int kColumns = kStage.columnsOfC(kBoxColumns);
  const int columns = min(kColumns, kStage.n - first);
  full.arriveExpecting(kStage.m * columns * 2);
#pragma unroll 1
  for (int column = 0; column < columns; column += kBoxColumns) {
#pragma unroll
    for (int strip = 0; strip < kStage.m / kStripRowsOfC; ++strip) {
      ptx::loadBox(stage + (strip * kColumns + column) * kLineBytes, maps.d,
                   {work.row + Walk::rowInCluster() + strip * kStripRowsOfC,
                    work.column + Walk::columnInCluster() + first + column, work.batch},
                   full);
    }
  }
}

// Loads an item by tensor maps. kBoxColumnsOfC is that of D's, or 0 in a kernel that never loads C.
template <StageLayout kStage, int kBoxColumnsOfC>
struct MapLoader {
  const GemmArgs& args;
  const MapsWithEdges& maps;

  // `fillNext(load)` waits for the next stage, and calls `load(its address, its barrier)`.
  template <class FillNext>
  __device__ void load(const Work& work, FillNext fillNext) const {
#pragma unroll 1
    for (int step = 0; step < work.steps; ++step) {
      fillNext([&](uint32_t stage, ptx::Barrier& full) {
        loadStep<kStage>(args, maps, work, work.firstStep + step, stage, full);
      });
    }
    if constexpr (kBoxColumnsOfC > 0) {
      const int columns = maps.loadedC.isUsed() ? kStage.n : 0;
#pragma unroll 1
      for (int first = 0; first < columns; first += kStage.columnsOfC(kBoxColumnsOfC)) {
        fillNext([&](uint32_t stage, ptx::Barrier& full) {
          loadC<kStage, kBoxColumnsOfC>(maps, work, first, stage, full);
        });
      }
    }
  }
};

// `work` is the block's first item. `stages` is the first of the ring's, which follow each other.
template <StageLayout kStage, class Loader, class LoadRing>
__device__ void produce(Loader loader, WorkSource source, Work work, LoadRing& ring, char* stages) {
  WorkWalk<kStage> walk{source};
  ptx::awaitPriorKernels<false>();

  typename LoadRing::Place place;
  for (;; work = walk.work()) {
    if (walk.isDealt && walk.leadsCluster()) walk.deck.wanted.arrive();
    loader.load(work, [&](auto load) {
      ptx::Barrier& full = ring.full[place.stage];
      const uint32_t stage = ptx::sharedAddress(stages + place.stage * kStage.bytes());
      ring.awaitEmpty(place);
      load(stage, full);
      place.next();
    });
    walk.next();
    if (!walk.more()) break;
  }
  ptx::admitNextKernel();
  ring.awaitLastReleases(place);
}

// The warps after a kernel's consumers have these roles.
constexpr int kProducerWarp = 0;
constexpr int kDealerWarp = 1;

// For those warps, before runRoles(). `walkers` is how many threads besides the producer make a
// WorkWalk.
template <bool kLoadsByMaps = true>
__device__ void prepareRoles(int role, const MapsWithEdges& maps, WorkSource source, int walkers) {
  if (role == kProducerWarp && ptx::electOne()) {
    if constexpr (kLoadsByMaps) {
      ptx::prefetchTensorMap(maps.a);
      ptx::prefetchTensorMap(maps.b);
    }
    if (maps.hasEdgeOfA) ptx::prefetchTensorMap(maps.edgeOfA);
    if (maps.hasEdgeOfB) ptx::prefetchTensorMap(maps.edgeOfB);
    if (maps.hasD) ptx::prefetchTensorMap(maps.d);
  }
  if (source.isDealt && role == kDealerWarp && ptx::electOne()) source.deck.init(walkers + 1);
}

// Includes these warps' awaitBarriers(), so that the first item is ready by then.
template <StageLayout kStage, class Loader, class LoadRing>
__device__ void runRoles(int role, Loader loader, const TensorMaps& maps, WorkSource source,
                         LoadRing& ring, char* stages) {
  Work first = WorkWalk<kStage>{source}.work();
  ptx::pinRegisters(first.row);
  ptx::pinRegisters(first.column);
  ptx::pinRegisters(first.firstStep);
  awaitBarriers<kStage.cluster.size()>();
  if (role == kProducerWarp) {
    if (ptx::electOne()) produce<kStage>(loader, source, first, ring, stages);
  } else if (source.isDealt && role == kDealerWarp && WorkWalk<kStage>::leadsCluster() &&
             ptx::electOne()) {
    deal<kStage.cluster.size()>(source.schedule, tileCounters[maps.tileCounter], source.deck);
  }
}

}  // namespace switchblas::tma
