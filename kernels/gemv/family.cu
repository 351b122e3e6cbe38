// What the gemv kernel, in entry.cuh, is made of; config.hpp describes its shape. Each thread
// multiplies its share of k straight from global memory, each warp adds up its lanes, and
// finishTile() adds up the warps and stores.
#include "kernels/gemv/config.hpp"
#include "kernels/parts/tile_epilogue.cuh"
#include "kernels/parts/unaligned.cuh"
#include "kernels/ptx/async_copy.cuh"

namespace switchblas {
namespace gemv {

template <Config kConfig>
class Thread {
 public:
  using In = Element<kConfig.input>;
  using Acc = Accumulator<kConfig.input>;
  using Tile = AccumulatorTile<Acc, kConfig.tile().m, kConfig.n>;

  __device__ Thread(const GemmArgs& args, const Work& work)
      : problem_(args.problem),
        operands_(args.operands),
        row_(work.row + rowInTile()),
        firstK_(work.firstStep * kStep + threadIdx.x / kConfig.threadsDown() * kDepth),
        endK_(min(static_cast<int>(args.problem.k), (work.firstStep + work.steps) * kStep)) {}

  __device__ void multiply(int batch) {
    const In* a = batchOf<In>(operands_.a, batch, problem_);
    const In* b = batchOf<In>(operands_.b, batch, problem_);
    const bool wholeA = isAligned(a, operands_.a.ld, sizeof(RunOfA)) &&
                        (kConfig.kMajor() || kConfig.unaligned || row_ + kRows <= problem_.m);
    const bool wholeB =
        !kLoadsRunsOfB || isAligned(b, problem_.n > 1 ? operands_.b.ld : 0, alignof(RunOfB));
    int k = firstK_;
    if (wholeA && wholeB) {
      multiplySteps<kConfig.stepsInFlight, true>(a, b, k);
      if constexpr (kConfig.stepsInFlight > 1) multiplySteps<1, true>(a, b, k);
    }
    multiplySteps<1, false>(a, b, k);
  }

  // Adds up the lanes that hold the same rows. While a lane has several accumulators, it keeps one
  // half and trades away the other, so each round has half as many shuffles as the one before.
  __device__ void reduceInWarp(Tile& tile) {
    constexpr int kCount = kRows * kConfig.n;
    constexpr int kSharers = kWarpSize / kConfig.threadsDown();
    int first = 0;
#pragma unroll
    for (int round = 0; round < std::countr_zero(unsigned{kSharers}); ++round) {
      const int partner = kConfig.threadsDown() << round;
      const int half = kCount >> (round + 1);
      const bool upper = (threadIdx.x & partner) != 0;
      if (half == 0) acc_[0] += __shfl_xor_sync(kFullWarp, acc_[0], partner);
#pragma unroll
      for (int i = 0; i < kCount / 2; ++i) {
        if (i >= half) break;
        const Acc traded = __shfl_xor_sync(kFullWarp, upper ? acc_[i] : acc_[i + half], partner);
        acc_[i] = (upper ? acc_[i + half] : acc_[i]) + traded;
      }
      first += upper ? half : 0;
    }
    if (threadIdx.x % kWarpSize / kConfig.threadsDown() >= kCount) return;
#pragma unroll
    for (int i = 0; i < ceilDiv(kCount, kSharers); ++i) {
      tile.at(rowInTile() + (first + i) % kRows, (first + i) / kRows) = acc_[i];
    }
  }

 private:
  static constexpr int kRows = kConfig.rowsPerThread();
  static constexpr int kDepth = kConfig.depthPerThread();
  static constexpr int kChunks = kConfig.chunks;
  static constexpr int kStep = kConfig.tile().k;
  static constexpr bool kLoadsRunsOfB = !transposesB(kConfig.layout) && !kConfig.unaligned;
  using RunOfA = Pack<In, kConfig.perChunk()>;
  using RunOfB = Pack<In, kDepth>;

  __device__ static int rowInTile() { return threadIdx.x % kConfig.threadsDown() * kRows; }

  // Rows and columns past an edge repeat the last one, which spares the loop its tests. Their
  // accumulators are never stored.
  __device__ int lastRow() const { return static_cast<int>(problem_.m) - 1; }
  __device__ int firstInLine(int k) const { return kConfig.kMajor() ? k : min(row_, lastRow()); }
  __device__ const In* lineOfA(const In* a, int k, int chunk) const {
    return a + (kConfig.kMajor() ? min(row_ + chunk, lastRow()) : k + chunk) * operands_.a.ld;
  }
  __device__ int64_t offsetInB(int k, int column) const {
    column = min(column, static_cast<int>(problem_.n) - 1);
    return transposesB(kConfig.layout) ? column + k * operands_.b.ld : k + column * operands_.b.ld;
  }

  // A whole chunk is aligned, and lies inside the matrix.
  template <bool kWhole>
  __device__ RunOfA loadA(const In* a, int k, int chunk) const {
    if constexpr (kConfig.unaligned) {
      const bool exists = kWhole || kConfig.kMajor() || k + chunk < endK_;
      return exists ? RunOfA{lineOfA(a, k, chunk)[firstInLine(k)]} : RunOfA{};
    }
    uint4 bits{};
    if constexpr (kWhole) {
      // A is read once, so it should not push B out of L1.
      bits = __ldcg(reinterpret_cast<const uint4*>(lineOfA(a, k, chunk) + firstInLine(k)));
    } else if (kConfig.kMajor() || k + chunk < endK_) {
      bits = loadChunk<In, int>(lineOfA(a, k, chunk), firstInLine(k), storedA(problem_).rows);
    }
    return reinterpret_cast<const RunOfA&>(bits);
  }

  template <bool kWhole>
  __device__ RunOfB loadB(const In* b, int k, int column) const {
    if constexpr (kWhole && kLoadsRunsOfB) {
      return loadPack<kDepth>(b + offsetInB(k, column));
    } else {
      RunOfB run{};
#pragma unroll
      for (int i = 0; i < kDepth; ++i) {
        if (kWhole || k + i < endK_) run.at[i] = b[offsetInB(k + i, column)];
      }
      return run;
    }
  }

  // Goes on from `k` for as long as kSteps more steps fit.
  template <int kSteps, bool kWhole>
  __device__ void multiplySteps(const In* a, const In* b, int& k) {
    constexpr int kReach = kWhole ? (kSteps - 1) * kStep + kDepth : 1;
#pragma unroll 1
    for (; k + kReach <= endK_; k += kSteps * kStep) {
      RunOfA fromA[kSteps][kChunks];
      RunOfB fromB[kSteps][kConfig.n];
#pragma unroll
      for (int step = 0; step < kSteps; ++step) {
#pragma unroll
        for (int i = 0; i < kChunks; ++i) fromA[step][i] = loadA<kWhole>(a, k + step * kStep, i);
#pragma unroll
        for (int i = 0; i < kConfig.n; ++i) fromB[step][i] = loadB<kWhole>(b, k + step * kStep, i);
      }
#pragma unroll
      for (int i = 0; i < kSteps * kConfig.n; ++i) {
        addProducts(fromA[i / kConfig.n], fromB[i / kConfig.n][i % kConfig.n], i % kConfig.n);
      }
    }
  }

  __device__ void addProducts(const RunOfA (&a)[kChunks], const RunOfB& b, int column) {
#pragma unroll
    for (int k = 0; k < kDepth; ++k) {
#pragma unroll
      for (int row = 0; row < kRows; ++row) {
        const In element = kConfig.kMajor() ? a[row % kChunks].at[k % kConfig.perChunk()]
                                            : a[k % kChunks].at[row % kConfig.perChunk()];
        acc_[row + column * kRows] += static_cast<Acc>(element) * static_cast<Acc>(b.at[k]);
      }
    }
  }

  const Problem& problem_;
  const Operands& operands_;
  int row_;
  int firstK_;
  int endK_;
  Acc acc_[kRows * kConfig.n] = {};
};

// What finishTile() does without a cluster. The tile is so small that a thread takes single
// elements, and most of a short call would go into starting that function's loops.
template <Config kConfig, class Tile>
__device__ void storeElements(const GemmArgs& args, const Work& work, Tile* tiles) {
  constexpr int kRows = Tile::kTileRows;
  withOutput<kConfig.input>(args, work, [&](const auto& output) {
#pragma unroll
    for (int first = 0; first < kRows * kConfig.n; first += kConfig.threads()) {
      const int row = (first + threadIdx.x) % kRows;
      const int column = (first + threadIdx.x) / kRows;
      if (work.row + row >= args.problem.m || column >= args.problem.n) continue;
      output.store(work.row + row, column, addLayers<1, kConfig.warps>(tiles, row, column));
    }
  });
}

#define SWITCHBLAS_ENTRY "kernels/gemv/entry.cuh"
#include "gemv_kernels.inc"

}  // namespace gemv

void SWITCHBLAS_APPEND_SHARD(Catalogue& catalogue) {
#define SWITCHBLAS_ADD(name, config) \
  catalogue.add(describe(config), reinterpret_cast<const void*>(gemv::name), launchSchedule);
  SWITCHBLAS_EACH_KERNEL(SWITCHBLAS_ADD)
}

}  // namespace switchblas
