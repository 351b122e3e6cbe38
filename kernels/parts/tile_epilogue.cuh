// Moves a tile of sums from shared memory to its Output in coalesced stores, adding up the slices
// of a k that was split among warps or among the blocks of a cluster.
#pragma once

#include "kernels/parts/output.cuh"
#include "kernels/ptx/grid.cuh"

namespace switchblas {

// A block of D, clipped to the matrix. `rows` and `columns` may be negative.
struct Region {
  int row = 0;
  int column = 0;
  int rows = 0;
  int columns = 0;
};

__device__ inline Region clip(const Problem& problem, int row, int column, int rows, int columns) {
  return {row, column, min(rows, static_cast<int>(problem.m) - row),
          min(columns, static_cast<int>(problem.n) - column)};
}

// The threads that share a drain, and this thread's number among them.
struct Team {
  int thread = 0;
  int size = 0;
};

template <int N, int kRows, class Out, class Read>
__device__ void drainPacks(const Output<Out>& output, Region region, Team team, Read read) {
  constexpr unsigned kPerColumn = kRows / N;
  constexpr std::integral_constant<int, N> kWidth;
  // In the common case a thread keeps to its rows, and the loop is a load, a scale and a store.
  if (output.isPlain() && team.size % kPerColumn == 0) {
    const int row = team.thread % kPerColumn * N;
    const int stride = team.size / kPerColumn;
    int column = team.thread / kPerColumn;
    Out* target = output.d + (region.row + row) + (region.column + column) * output.ldd;
    if (row >= region.rows) return;
#pragma unroll 4
    for (; column < region.columns; column += stride, target += stride * output.ldd) {
      storePack(target, output.scaled(read(kWidth, row, column)));
    }
    return;
  }
  // Otherwise the next pack of C is loaded while this one is stored.
  const auto rowOf = [](unsigned index) -> int { return index % kPerColumn * N; };
  const auto columnOf = [](unsigned index) -> int { return index / kPerColumn; };
  const auto loadC = [&](int index) {
    return rowOf(index) < region.rows && columnOf(index) < region.columns
               ? output.template loadC<N>(region.row + rowOf(index),
                                          region.column + columnOf(index))
               : Pack<Out, N>{};
  };
  Pack<Out, N> old = loadC(team.thread);
  Pack<Out, N> next = loadC(team.thread + team.size);
#pragma unroll 1
  for (int index = team.thread; columnOf(index) < region.columns; index += team.size) {
    const Pack<Out, N> afterNext = loadC(index + 2 * team.size);
    if (rowOf(index) < region.rows) {
      output.store(region.row + rowOf(index), region.column + columnOf(index),
                   read(kWidth, rowOf(index), columnOf(index)), old);
    }
    old = next;
    next = afterNext;
  }
}

// Stores a region of at most kRows rows. `read(width, row, column)` returns a Pack of `width` sums,
// where `width` is an integral_constant, and the position counts from the region's corner.
template <int kRows, class Out, class Read>
__device__ void drain(const Output<Out>& output, Region region, Team team, Read read) {
  constexpr int kWide = sizeof(Out) == 8 ? 2 : 4;
  if (region.rows % kWide == 0 && output.template movesPacksOf<kWide>()) {
    drainPacks<kWide, kRows>(output, region, team, read);
  } else {
    drainPacks<1, kRows>(output, region, team, read);
  }
}

// Column-major sums in shared memory. The padding spreads the fragments of an mma over all banks.
template <class Sum, int kRows, int kColumns>
struct SumTile {
  static constexpr int kLd = kRows + 16 / sizeof(Sum);
  static constexpr int kTileRows = kRows;
  static constexpr int kTileColumns = kColumns;

  alignas(16) Sum sums[kColumns * kLd];

  __device__ Sum& at(int row, int column) { return sums[row + column * kLd]; }
};

template <int N, int kLayers, class Tile>
__device__ auto addLayers(Tile* layers, int row, int column) {
  auto sum = loadPack<N>(&layers[0].at(row, column));
#pragma unroll
  for (int layer = 1; layer < kLayers; ++layer) sum += loadPack<N>(&layers[layer].at(row, column));
  return sum;
}

// finishTile() under Reduction::cluster. Each block adds up and stores a share of the tile.
template <DataType kInput, int kLayers = 1, class Tile>
__device__ void finishTileInCluster(const GemmArgs& args, const Work& work, Tile* layers,
                                    Team team) {
  constexpr int kWide = sizeof(Accumulator<kInput>) == 8 ? 2 : 4;
  constexpr unsigned kPerColumn = Tile::kTileRows / kWide;
  constexpr int kBlocksInFlight = 4;
  const int blocks = args.schedule.slices.value();
  const Region region =
      clip(args.problem, work.row, work.column, Tile::kTileRows, Tile::kTileColumns);
  withOutputOfBatch<kInput>(args, work.batch, [&](const auto& output) {
    ptx::syncCluster();
#pragma unroll 1
    for (unsigned index = ptx::clusterRank() * team.size + team.thread;
         index < kPerColumn * region.columns; index += team.size * blocks) {
      const int row = index % kPerColumn * kWide;
      const int column = index / kPerColumn;
      if (row >= region.rows) continue;
      Pack<Accumulator<kInput>, kWide> sums{};
#pragma unroll 1
      for (int first = 0; first < blocks; first += kBlocksInFlight) {
        decltype(sums) loaded[kBlocksInFlight] = {};
#pragma unroll
        for (int i = 0; i < kBlocksInFlight; ++i) {
          if (first + i >= blocks) continue;
          loaded[i] = addLayers<kWide, kLayers>(ptx::inBlock(layers, first + i), row, column);
        }
#pragma unroll
        for (int i = 0; i < kBlocksInFlight; ++i) sums += loaded[i];
      }
      output.storeClipped(region.row + row, region.column + column, sums, region.rows - row);
    }
  });
  // No block may leave while another still reads its shared memory.
  ptx::syncClusterRelaxed();
}

// Adds up `kLayers` tiles of this block and, under Reduction::cluster, those of the other blocks.
// All threads of `team` call it once the tiles are written and the block has synchronised. Threads
// outside the team must have exited.
template <DataType kInput, int kLayers = 1, class Tile>
__device__ void finishTile(const GemmArgs& args, const Work& work, Tile* layers, Team team) {
#if __CUDA_ARCH__ >= 900
  if (args.schedule.reduction == Reduction::cluster) {
    return finishTileInCluster<kInput, kLayers>(args, work, layers, team);
  }
#endif
  const Region region =
      clip(args.problem, work.row, work.column, Tile::kTileRows, Tile::kTileColumns);
  withOutput<kInput>(args, work, [&](const auto& output) {
    drain<Tile::kTileRows>(output, region, team, [&](auto width, int row, int column) {
      return addLayers<width, kLayers>(layers, row, column);
    });
  });
}

}  // namespace switchblas
