// The gemv kernel; config.hpp describes its shape.
#include "kernels/gemv/config.hpp"
#include "kernels/parts/shard.cuh"
#include "kernels/parts/tile_epilogue.cuh"
#include "kernels/parts/unaligned.cuh"

namespace switchblas {
namespace gemv {

template <Config kConfig>
class Thread {
 public:
  using In = Element<kConfig.input>;
  using Sum = Accumulator<kConfig.input>;
  using Tile = SumTile<Sum, kConfig.tile().m, kConfig.n>;

  __device__ Thread(const GemmArgs& args, const Work& work)
      : problem_(args.problem),
        operands_(args.operands),
        row_(work.row + rowInTile()),
        firstK_(work.firstStep * kStep + threadIdx.x / kConfig.threadsDown() * kDepth),
        endK_(min(static_cast<int>(args.problem.k), (work.firstStep + work.steps) * kStep)) {}

  __device__ void prefetch(int batch) const {
    if (problem_.pointerArrays) return;
    const In* a = batchOf<In>(operands_.a, batch, problem_);
#pragma unroll
    for (int i = 0; i < kConfig.stepsInFlight * kChunks; ++i) {
      const int k = firstK_ + i / kChunks * kStep;
      const Chunk at = chunkOfA(k, i % kChunks);
      if (at.exists) ptx::prefetchToL2(a + at.column * operands_.a.ld + at.first);
    }
  }

  __device__ void multiply(int batch) {
    const In* a = batchOf<In>(operands_.a, batch, problem_);
    const In* b = batchOf<In>(operands_.b, batch, problem_);
    const bool wholeA = isAligned(a, operands_.a.ld, kChunkBytes) &&
                        storedA(problem_).rows % kConfig.perChunk() == 0;
    const bool wholeB = transposesB(kConfig.layout) ||
                        (isAligned(b, problem_.n > 1 ? operands_.b.ld : 0, alignof(RunOfB)) &&
                         problem_.k % kDepth == 0);
    if (wholeA && wholeB) {
      multiplySteps<kConfig.stepsInFlight, true>(a, b);
    } else {
      multiplySteps<1, false>(a, b);
    }
  }

  // Adds up the lanes that hold the same rows. While a lane has several sums, it keeps one half and
  // trades away the other, so each round has half as many shuffles as the one before.
  __device__ void writeWarpSums(Tile& tile) {
    constexpr int kCount = kRows * kConfig.n;
    constexpr int kSharers = kWarpSize / kConfig.threadsDown();
    int first = 0;
#pragma unroll
    for (int round = 0; round < std::countr_zero(unsigned{kSharers}); ++round) {
      const int partner = kConfig.threadsDown() << round;
      const int half = kCount >> (round + 1);
      const bool upper = (threadIdx.x & partner) != 0;
      if (half == 0) sums_[0] += __shfl_xor_sync(kFullWarp, sums_[0], partner);
#pragma unroll
      for (int i = 0; i < kCount / 2; ++i) {
        if (i >= half) break;
        const Sum traded = __shfl_xor_sync(kFullWarp, upper ? sums_[i] : sums_[i + half], partner);
        sums_[i] = (upper ? sums_[i + half] : sums_[i]) + traded;
      }
      first += upper ? half : 0;
    }
    if (threadIdx.x % kWarpSize / kConfig.threadsDown() >= kCount) return;
#pragma unroll
    for (int i = 0; i < ceilDiv(kCount, kSharers); ++i) {
      tile.at(rowInTile() + (first + i) % kRows, (first + i) / kRows) = sums_[i];
    }
  }

 private:
  static constexpr int kRows = kConfig.rowsPerThread();
  static constexpr int kDepth = kConfig.depthPerThread();
  static constexpr int kChunks = kConfig.chunks;
  static constexpr int kStep = kConfig.tile().k;
  using RunOfA = Pack<In, kConfig.perChunk()>;
  using RunOfB = Pack<In, kDepth>;

  // A place in A as it is stored.
  struct Chunk {
    int first;
    int column;
    bool exists;
  };

  __device__ static int rowInTile() { return threadIdx.x % kConfig.threadsDown() * kRows; }

  __device__ Chunk chunkOfA(int k, int index) const {
    const int m = problem_.m;
    if constexpr (kConfig.kMajor()) {
      return {k, row_ + index, k < endK_ && row_ + index < m};
    } else {
      return {row_, k + index, k + index < endK_ && row_ < m};
    }
  }

  template <bool kWhole>
  __device__ RunOfA loadA(const In* a, Chunk at) const {
    uint4 bits{};
    const In* column = a + at.column * operands_.a.ld;
    if (at.exists) {
      // A is read once, so it should not push B out of L1.
      bits = kWhole ? __ldcg(reinterpret_cast<const uint4*>(column + at.first))
                    : loadChunk(column, at.first, static_cast<int>(storedA(problem_).rows));
    }
    return reinterpret_cast<const RunOfA&>(bits);
  }

  template <bool kWhole>
  __device__ RunOfB loadB(const In* b, int k, int column) const {
    constexpr bool kTransposed = transposesB(kConfig.layout);
    const int64_t ld = operands_.b.ld;
    RunOfB run{};
    if (column >= problem_.n) return run;
    if constexpr (kWhole && !kTransposed) {
      if (k < endK_) run = loadPack<kDepth>(b + k + column * ld);
    } else {
#pragma unroll
      for (int i = 0; i < kDepth; ++i) {
        if (k + i < endK_)
          run.at[i] = kTransposed ? b[column + (k + i) * ld] : b[k + i + column * ld];
      }
    }
    return run;
  }

  template <int kSteps, bool kWhole>
  __device__ void multiplySteps(const In* a, const In* b) {
#pragma unroll 1
    for (int k = firstK_; k < endK_; k += kSteps * kStep) {
      RunOfA fromA[kSteps][kChunks];
#pragma unroll
      for (int i = 0; i < kSteps * kChunks; ++i) {
        fromA[i / kChunks][i % kChunks] =
            loadA<kWhole>(a, chunkOfA(k + i / kChunks * kStep, i % kChunks));
      }
#pragma unroll
      for (int i = 0; i < kSteps * kConfig.n; ++i) {
        const int step = i / kConfig.n;
        addProducts(fromA[step], loadB<kWhole>(b, k + step * kStep, i % kConfig.n), i % kConfig.n);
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
        sums_[row + column * kRows] += static_cast<Sum>(element) * static_cast<Sum>(b.at[k]);
      }
    }
  }

  const Problem& problem_;
  const Operands& operands_;
  int row_;
  int firstK_;
  int endK_;
  Sum sums_[kRows * kConfig.n] = {};
};

template <class C>
__global__ void __launch_bounds__(C::value.threads(), C::value.blocksPerSm)
    gemm(const __grid_constant__ GemmArgs args) {
  __shared__ typename Thread<C::value>::Tile tiles[C::value.warps];
  const Work work = args.schedule.at(blockIdx.x);
  Thread<C::value> thread(args, work);
  thread.prefetch(work.batch);
  ptx::awaitPriorKernels();
  thread.multiply(work.batch);
  thread.writeWarpSums(tiles[threadIdx.x / kWarpSize]);
  __syncthreads();
  finishTile<C::value.input, C::value.warps>(args, work, tiles,
                                             {static_cast<int>(threadIdx.x), C::value.threads()});
}

inline KernelSpec describe(const Config& config) {
  KernelSpec spec{.family = "gemv",
                  .input = config.input,
                  .layout = config.layout,
                  .tile = config.tile(),
                  .threads = config.threads(),
                  .blocksPerSm = config.blocksPerSm,
                  .limits = {.n = config.n},
                  .splitsK = true,
                  .reducesInCluster = true};
  spec.name = kernelName(spec);
  return spec;
}

}  // namespace gemv

void SWITCHBLAS_APPEND_SHARD(Catalogue& catalogue) {
  using namespace gemv;
  forEachInShard<kConfigs>([&]<class C>(C) {
    catalogue.add(describe(C::value), reinterpret_cast<const void*>(gemm<C>), launchSchedule);
  });
}

}  // namespace switchblas
