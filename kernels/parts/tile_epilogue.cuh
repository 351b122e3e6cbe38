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
  constexpr int kInFlight = sizeof(Out) * N > 16 ? 2 : 4;
  const int count = static_cast<int>(kPerColumn) * region.columns;
#pragma unroll 1
  for (int first = team.thread; first < count; first += kInFlight * team.size) {
    const auto forEachPack = [&](auto visit) {
#pragma unroll
      for (int i = 0; i < kInFlight; ++i) {
        const int index = first + i * team.size;
        const int row = static_cast<unsigned>(index) % kPerColumn * N;
        const int column = static_cast<unsigned>(index) / kPerColumn;
        if (index < count && row < region.rows) visit(i, row, column);
      }
    };
    Pack<Out, N> old[kInFlight] = {};
    if (output.c != nullptr) {
      forEachPack([&](int i, int row, int column) {
        old[i] = output.template loadC<N>(region.row + row, region.column + column);
      });
    }
    forEachPack([&](int i, int row, int column) {
      output.store(region.row + row, region.column + column,
                   read(std::integral_constant<int, N>{}, row, column), old[i]);
    });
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

// Adds up `kLayers` tiles of this block and, under Reduction::cluster, those of the other blocks.
// All threads of `team` call it once the tiles are written and the block has synchronised. Threads
// outside the team must have exited.
template <DataType kInput, int kLayers = 1, class Tile>
__device__ void finishTile(const GemmArgs& args, const Work& work, Tile* layers, Team team) {
  const bool inCluster = args.schedule.reduction == Reduction::cluster;
  const int blocks = inCluster ? args.schedule.slices.value() : 1;
  if (inCluster) {
    team = {ptx::clusterRank() * team.size + team.thread, team.size * blocks};
    ptx::syncCluster();
  }
  const auto read = [&](auto width, int row, int column) {
    const auto sumOfBlock = [&](Tile* tiles) {
      auto sum = loadPack<width>(&tiles[0].at(row, column));
#pragma unroll
      for (int layer = 1; layer < kLayers; ++layer) {
        sum += loadPack<width>(&tiles[layer].at(row, column));
      }
      return sum;
    };
    if (!inCluster) return sumOfBlock(layers);
    auto sum = sumOfBlock(ptx::inBlock(layers, 0));
#pragma unroll 4
    for (int block = 1; block < blocks; ++block) sum += sumOfBlock(ptx::inBlock(layers, block));
    return sum;
  };
  const Region region =
      clip(args.problem, work.row, work.column, Tile::kTileRows, Tile::kTileColumns);
  withOutput<kInput>(
      args, work, [&](const auto& output) { drain<Tile::kTileRows>(output, region, team, read); });
  // No block may leave while another still reads its shared memory.
  if (inCluster) ptx::syncClusterRelaxed();
}

}  // namespace switchblas
