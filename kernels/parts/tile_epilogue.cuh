// Between a kernel's main loop and output.cuh: moves a tile of accumulators from shared memory to
// its Output in coalesced stores, adding up the slices of a k that was split among warps or among
// the blocks of a cluster.
#pragma once

#include "kernels/parts/output.cuh"
#include "kernels/parts/slice_sum.cuh"
#include "kernels/ptx/async_copy.cuh"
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

// Starts all of C on its way to L2, so that a drain does not wait for memory again and again.
template <int kRows, class Out>
__device__ void prefetchC(const Output<Out>& output, Region region, Team team) {
  constexpr int kLineRows = 128 / sizeof(Out);
  constexpr unsigned kLines = ceilDiv(kRows, kLineRows);
  if (output.c == nullptr) return;
#pragma unroll 1
  for (int i = team.thread; i < static_cast<int>(kLines) * region.columns; i += team.size) {
    const int row = i % kLines * kLineRows;
    if (row >= region.rows) continue;
    ptx::prefetchToL2(output.c + region.row + row +
                      (region.column + i / kLines) * output.operands.c.ld);
  }
}

// Stores N rows in every `stride`-th column from `column` on. Loads go first, in batches, since the
// compiler cannot move them past the stores.
template <int N, int kPacksOfC, class Out, class Read>
__device__ void drainRows(const Output<Out>& output, Region region, int row, int column, int stride,
                          Read read) {
  constexpr std::integral_constant<int, N> kWidth;
  Out* target = output.d + (region.row + row) + (region.column + column) * output.ldd;
  const int64_t step = stride * output.ldd;
  if (output.isPlain()) {
    const auto storeRuns = [&]<int kInFlight>() {
#pragma unroll 1
      for (; column + (kInFlight - 1) * stride < region.columns; column += kInFlight * stride) {
        decltype(read(kWidth, 0, 0)) acc[kInFlight];
#pragma unroll
        for (int i = 0; i < kInFlight; ++i) acc[i] = read(kWidth, row, column + i * stride);
#pragma unroll
        for (int i = 0; i < kInFlight; ++i, target += step)
          storePack(target, output.scaled(acc[i]));
      }
    };
    storeRuns.template operator()<(N == 1 ? 8 : kPacksOfC == 1 ? 2 : 4)>();
    storeRuns.template operator()<1>();
    return;
  }
  const auto bias = output.template loadRowBias<N>(region.row + row);
#pragma unroll 1
  while (column < region.columns) {
    Pack<Out, N> old[kPacksOfC];
#pragma unroll
    for (int i = 0; i < kPacksOfC; ++i) {
      const int next = column + i * stride;
      old[i] = next < region.columns
                   ? output.template loadC<N>(region.row + row, region.column + next)
                   : Pack<Out, N>{};
    }
#pragma unroll
    for (int i = 0; i < kPacksOfC; ++i, column += stride, target += step) {
      if (column >= region.columns) break;
      storePack(target,
                output.finished(read(kWidth, row, column), old[i], bias, region.column + column));
    }
  }
}

// A thread keeps to its rows. It has more than one pack of them only if the team is short of a
// column.
template <int N, int kRows, int kPacksOfC, class Out, class Read>
__device__ void drainPacks(const Output<Out>& output, Region region, Team team, Read read) {
  constexpr unsigned kPerColumn = kRows / N;
  const int stride = max(1u, team.size / kPerColumn);
  const int column = team.thread / kPerColumn;
  if (column >= stride) return;
#pragma unroll 1
  for (int row = team.thread % kPerColumn * N; row < region.rows; row += team.size * N) {
    drainRows<N, kPacksOfC>(output, region, row, column, stride, read);
    if (team.size >= kPerColumn) break;
  }
}

// Stores a region of at most kRows rows. `read(width, row, column)` returns a Pack of `width`
// accumulators, where `width` is an integral_constant, and the position counts from the region's
// corner. A thread keeps kPacksOfC loads of C in flight.
template <int kRows, int kPacksOfC, class Out, class Read>
__device__ void drain(const Output<Out>& output, Region region, Team team, Read read) {
  constexpr int kWide = sizeof(Out) == 8 ? 2 : 4;
  if (region.rows % kWide == 0 && output.template movesPacksOf<kWide>()) {
    drainPacks<kWide, kRows, kPacksOfC>(output, region, team, read);
  } else {
    drainPacks<1, kRows, kPacksOfC>(output, region, team, read);
  }
}

// Column-major accumulators in shared memory. The padding spreads the fragments of an mma over all
// banks.
template <class Acc, int kRows, int kColumns>
struct AccumulatorTile {
  static constexpr int kLd = kRows + 16 / sizeof(Acc);
  static constexpr int kTileRows = kRows;
  static constexpr int kTileColumns = kColumns;

  alignas(16) Acc acc[kColumns * kLd];

  __device__ Acc& at(int row, int column) { return acc[row + column * kLd]; }
};

template <int N, int kLayers, class Tile>
__device__ auto addLayers(Tile* layers, int row, int column) {
  auto sum = loadPack<N>(&layers[0].at(row, column));
#pragma unroll
  for (int layer = 1; layer < kLayers; ++layer) sum += loadPack<N>(&layers[layer].at(row, column));
  return sum;
}

// Adds up the tiles of a cluster's blocks, in the order of their ranks. Each block ends with a
// share of the columns in its first layer, and returns that share of `region`'s columns.
template <int kLayers, class Tile>
__device__ Region reduceInCluster(Tile* layers, int blocks, Region region, Team team) {
  constexpr int kWide = kAccumulatorsPerPack<decltype(+layers->acc[0])>;
  constexpr unsigned kPerColumn = Tile::kTileRows / kWide;
  const auto rowOf = [](unsigned pack) { return pack % kPerColumn * kWide; };
  const auto packOf = [&](Tile* tile, unsigned pack) {
    return &tile->at(rowOf(pack), pack / kPerColumn);
  };
  if constexpr (kLayers > 1) {
#pragma unroll 1
    for (unsigned pack = team.thread; pack < kPerColumn * region.columns; pack += team.size) {
      storePack(packOf(layers, pack),
                addLayers<kWide, kLayers>(layers, rowOf(pack), pack / kPerColumn));
    }
  }
  const int width = ceilDiv(region.columns, blocks);
  const int first = min(ptx::clusterRank() * width, region.columns);
  const int end = min(first + width, region.columns);
  // Every block's tile is complete before another reads it.
  ptx::syncCluster();
  // No other block reads this block's share, so the totals can go back in place.
  addSlices(
      {first * kPerColumn + team.thread, end * kPerColumn, static_cast<unsigned>(team.size)},
      blocks,
      [&](unsigned pack, int block) {
        return loadPack<kWide>(packOf(ptx::inBlock(layers, block), pack));
      },
      [&](unsigned pack, const auto& total) { storePack(packOf(layers, pack), total); });
  // The totals are complete before they are drained, and no block leaves while another still reads
  // its shared memory.
  ptx::syncCluster();
  return {.column = first, .columns = end - first};
}

// Adds up `kLayers` tiles of this block and, under Reduction::cluster, those of the other blocks,
// and stores the result. All threads of `team` call it once the tiles are written and, if there is
// no cluster or more than one layer, the block has synchronised. Other threads must have exited.
template <DataType kInput, int kLayers = 1, class Tile>
__device__ void finishTile(const GemmArgs& args, const Work& work, Tile* layers, Team team) {
  Region region = clip(args.problem, work.row, work.column, Tile::kTileRows, Tile::kTileColumns);
  constexpr int kElements = Tile::kTileRows * Tile::kTileColumns;
  int firstColumn = 0;
  bool flat = kLayers == 1;
#if __CUDA_ARCH__ >= 900
  if (args.schedule.reduction == Reduction::cluster) {
    const Region share =
        reduceInCluster<kLayers>(layers, args.schedule.slices.value(), region, team);
    firstColumn = share.column;
    region.column += share.column;
    region.columns = share.columns;
    flat = true;
  }
#endif
  withOutput<kInput>(args, work, [&](const auto& output) {
    if constexpr (kElements >= 64 * 64) prefetchC<Tile::kTileRows>(output, region, team);
    drain<Tile::kTileRows, (kElements >= 32 * 32 ? 4 : 1)>(
        output, region, team, [&](auto width, int row, int column) {
          return flat ? addLayers<width, 1>(layers, row, firstColumn + column)
                      : addLayers<width, kLayers>(layers, row, column);
        });
  });
}

}  // namespace switchblas
