// Products with a short k on CUDA cores, many tiles to a block: batches of tiny matrices, and
// tall, skinny ones. A thread makes 4 rows of a few columns straight from global memory. The
// threads of a tile share operands through L1, so there is no shared memory and no barrier.
#include "kernels/parts/config_list.hpp"
#include "kernels/parts/output.cuh"
#include "kernels/parts/shard.cuh"
#include "kernels/ptx/grid.cuh"

namespace switchblas {
namespace tiny {

constexpr int kThreads = 128;
constexpr int kRun = 4;  // elements in one load, and rows of one thread
constexpr int kLongestK = 64;

struct Config {
  DataType input = DataType::f32;
  Tile tile;
  int columnsPerThread = 1;

  constexpr int threadsDown() const { return tile.m / kRun; }
  constexpr int threadsAcross() const { return tile.n / columnsPerThread; }
  constexpr int tilesPerBlock() const { return kThreads / (threadsDown() * threadsAcross()); }
  constexpr int blocksPerSm() const {
    if (input == DataType::f64) return columnsPerThread == 1 ? 4 : 2;
    return columnsPerThread == 1 ? 8 : columnsPerThread == 2 ? 6 : 4;
  }
};

constexpr auto kConfigs =
    forEach(&Config::input, std::array{DataType::bf16, DataType::f16, DataType::f32, DataType::f64},
            std::array{
                Config{.tile = {4, 4, 4}, .columnsPerThread = 1},
                Config{.tile = {8, 8, 8}, .columnsPerThread = 2},
                Config{.tile = {16, 16, 8}, .columnsPerThread = 4},
                Config{.tile = {128, 4, 4}, .columnsPerThread = 4},
            });

// An operand as runs of kRun elements: along m for A, along k for B.
template <class In>
struct Runs {
  const In* data;
  int64_t along;   // stride within a run
  int64_t across;  // stride between runs
  int length;      // of the matrix, along the runs
  int count;       // of the matrix, across them

  __device__ Runs(const In* first, int64_t ld, bool transposed, int64_t length, int64_t count)
      : data(first),
        along(transposed ? ld : 1),
        across(transposed ? 1 : ld),
        length(static_cast<int>(length)),
        count(static_cast<int>(count)) {}

  __device__ bool hasWholePacks() const {
    return along == 1 && length % kRun == 0 && isAligned(data, across, alignof(Pack<In, kRun>));
  }

  template <bool kWholePacks>
  __device__ Pack<In, kRun> load(int first, int index) const {
    Pack<In, kRun> run{};
    if constexpr (kWholePacks) {
      if (index < count && first < length) run = loadPack<kRun>(data + first + index * across);
    } else {
#pragma unroll
      for (int i = 0; i < kRun; ++i) {
        if (index < count && first + i < length) {
          run.at[i] = data[(first + i) * along + index * across];
        }
      }
    }
    return run;
  }
};

template <Config kConfig, bool kWholePacks, class In, class Acc>
__device__ void multiply(Pack<Acc, kRun> (&acc)[kConfig.columnsPerThread], const Runs<In>& a,
                         const Runs<In>& b, int row, int column) {
  constexpr int kDepth = kWholePacks ? kConfig.tile.k : kRun;
#pragma unroll 1
  for (int k = 0; k < a.count; k += kDepth) {
    Pack<In, kRun> fromA[kDepth];
    Pack<In, kRun> fromB[kConfig.columnsPerThread][kDepth / kRun];
#pragma unroll
    for (int i = 0; i < kDepth; ++i) {
      fromA[i] = a.template load<kWholePacks>(row, k + i);
      if (i % kRun != 0) continue;
#pragma unroll
      for (int j = 0; j < kConfig.columnsPerThread; ++j) {
        fromB[j][i / kRun] =
            b.template load<kWholePacks>(k + i, column + j * kConfig.threadsAcross());
      }
    }
#pragma unroll
    for (int i = 0; i < kDepth; ++i) {
#pragma unroll
      for (int j = 0; j < kConfig.columnsPerThread; ++j) {
        const auto factor = static_cast<Acc>(fromB[j][i / kRun].at[i % kRun]);
#pragma unroll
        for (int r = 0; r < kRun; ++r) acc[j].at[r] += static_cast<Acc>(fromA[i].at[r]) * factor;
      }
    }
  }
}

template <class C>
__global__ void __launch_bounds__(kThreads, C::value.blocksPerSm())
    gemm(const __grid_constant__ GemmArgs args) {
  constexpr Config kConfig = C::value;
  constexpr unsigned kThreadsPerTile = kThreads / kConfig.tilesPerBlock();
  using In = Element<kConfig.input>;
  const Problem& problem = args.problem;
  const Operands& operands = args.operands;
  const int tile = blockIdx.x * kConfig.tilesPerBlock() + threadIdx.x / kThreadsPerTile;
  const Work work = args.schedule.tileAt(tile);
  // A thread's columns lie apart, so that neighbouring threads store neighbouring memory.
  const int row = work.row + threadIdx.x % kConfig.threadsDown() * kRun;
  const int column = work.column + threadIdx.x % kThreadsPerTile / kConfig.threadsDown();

  ptx::awaitPriorKernels();
  if (tile >= args.schedule.workCount || row >= problem.m || column >= problem.n) return;
  const Runs<In> a(batchOf<In>(operands.a, work.batch, problem), operands.a.ld,
                   transposesA(problem.layout), problem.m, problem.k);
  const Runs<In> b(batchOf<In>(operands.b, work.batch, problem), operands.b.ld,
                   transposesB(problem.layout), problem.k, problem.n);
  Pack<Accumulator<kConfig.input>, kRun> acc[kConfig.columnsPerThread] = {};
  if (a.hasWholePacks() && b.hasWholePacks()) {
    multiply<kConfig, true>(acc, a, b, row, column);
  } else {
    multiply<kConfig, false>(acc, a, b, row, column);
  }
  // The two pad k with unequal numbers of zeros, which could leave -0 in one and +0 in the other.
#pragma unroll
  for (auto& pack : acc) pack += {};

  withOutputOfBatch<kConfig.input>(args, work.batch, [&](const auto& output) {
    const int rows = a.length - row;
    if (output.isPlain() && rows >= kRun && output.template movesPacksOf<kRun>()) {
#pragma unroll
      for (int j = 0; j < kConfig.columnsPerThread; ++j) {
        const int next = column + j * kConfig.threadsAcross();
        if (next < b.count) storePack(output.d + row + next * output.ldd, output.scaled(acc[j]));
      }
      return;
    }
#pragma unroll 1
    for (int next = column; next < min(b.count, work.column + kConfig.tile.n);
         next += kConfig.threadsAcross()) {
      output.storeClipped(row, next, acc[0], rows);
      // Shifting keeps the accumulators in registers, where indexing them would not.
#pragma unroll
      for (int j = 1; j < kConfig.columnsPerThread; ++j) acc[j - 1] = acc[j];
    }
  });
}

inline KernelSpec describe(const Config& config) {
  KernelSpec spec{.family = "tiny",
                  .input = config.input,
                  .tile = config.tile,
                  .threads = kThreads,
                  .blocksPerSm = config.blocksPerSm(),
                  .limits = {.k = kLongestK},
                  .addsPerStep = config.tile.k,
                  .tilesPerBlock = config.tilesPerBlock()};
  return named(spec);
}

}  // namespace tiny

void SWITCHBLAS_APPEND_SHARD(Catalogue& catalogue) {
  using namespace tiny;
  forEachInShard<kConfigs>([&]<class C>(C) {
    catalogue.add(describe(C::value), reinterpret_cast<const void*>(gemm<C>), launchSchedule);
  });
}

}  // namespace switchblas
