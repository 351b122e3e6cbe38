// The kernel that is right for every size, stride and alignment, so that the selector always has an
// answer. One thread makes one element of D, with 64-bit indices throughout.
#include <cuda_fp8.h>

#include <algorithm>

#include "kernels/parts/config_list.hpp"
#include "kernels/parts/output.cuh"
#include "kernels/parts/shard.cuh"
#include "kernels/ptx/grid.cuh"

namespace switchblas {
namespace general {

struct Config {
  DataType input = DataType::f32;
};

constexpr auto kConfigs =
    forEach(&Config::input,
            std::array{DataType::f16, DataType::bf16, DataType::f32, DataType::f64, DataType::i8,
                       DataType::e4m3, DataType::e4m3E5m2, DataType::e5m2E4m3},
            std::array{Config{}});
constexpr int kThreads = 256;
constexpr int kBlocksPerSm = 4;
// Short runs, added up in FP64, keep the rounding error of any k as low as a split would.
constexpr int kRun = 64;

template <DataType kInput>
__device__ Accumulator<kInput> widen(Element<kInput> element, bool isE5m2) {
  if constexpr (isFp8(kInput)) {
    return __half2float(__nv_cvt_fp8_to_halfraw(element, isE5m2 ? __NV_E5M2 : __NV_E4M3));
  } else {
    return static_cast<Accumulator<kInput>>(element);
  }
}

template <DataType kInput>
__device__ Accumulator<kInput> dot(const GemmArgs& args, int64_t row, int64_t column,
                                   int64_t batch) {
  using In = Element<kInput>;
  using Acc = Accumulator<kInput>;
  const Problem& problem = args.problem;
  const Operands& operands = args.operands;
  const bool transA = transposesA(problem.layout);
  const bool transB = transposesB(problem.layout);
  const In* a = batchOf<In>(operands.a, batch, problem) + row * (transA ? operands.a.ld : 1);
  const In* b = batchOf<In>(operands.b, batch, problem) + column * (transB ? 1 : operands.b.ld);
  const int64_t stepA = transA ? 1 : operands.a.ld;
  const int64_t stepB = transB ? operands.b.ld : 1;
  std::conditional_t<std::is_integral_v<Acc>, Acc, double> total = 0;
  for (int64_t first = 0; first < problem.k; first += kRun) {
    const int64_t end = min(first + kRun, problem.k);
    Acc run = 0;
    for (int64_t i = first; i < end; ++i) {
      run += widen<kInput>(a[i * stepA], kInput == DataType::e5m2E4m3) *
             widen<kInput>(b[i * stepB], kInput == DataType::e4m3E5m2);
    }
    total += run;
  }
  if constexpr (isFp8(kInput))
    total *= scaleAt(operands.scaleA, row) * scaleAt(operands.scaleB, column);
  return static_cast<Acc>(total);
}

template <class C>
__global__ void __launch_bounds__(kThreads) gemm(const __grid_constant__ GemmArgs args) {
  constexpr DataType kInput = C::value.input;
  ptx::awaitPriorKernels();
  const Problem& problem = args.problem;
  const int64_t count = problem.m * problem.n * problem.batch;
  for (int64_t index = int64_t{blockIdx.x} * kThreads + threadIdx.x; index < count;
       index += int64_t{gridDim.x} * kThreads) {
    const int64_t row = index % problem.m;
    const int64_t column = index / problem.m % problem.n;
    const int64_t batch = index / problem.m / problem.n;
    withOutputOfBatch<kInput>(args, batch, [&](auto output) {
      // With no product to take, A and B may be null and alpha may be anything.
      if (problem.k == 0) output.alpha = 0;
      output.store(row, column, output.alpha == 0 ? 0 : dot<kInput>(args, row, column, batch));
    });
  }
}

inline cudaError_t launch(const Kernel& kernel, const KernelSpec&, const Launch& launch) {
  constexpr int64_t kMaxBlocks = 1 << 20;
  const Problem& problem = launch.args.problem;
  const int64_t blocks = ceilDiv(problem.m * problem.n * problem.batch, kThreads);
  void* parameter = const_cast<GemmArgs*>(&launch.args);
  return launchKernel(kernel, {static_cast<unsigned>(std::min(blocks, kMaxBlocks)), kThreads},
                      &parameter, launch);
}

inline KernelSpec describe(Config config) {
  KernelSpec spec{.family = "general",
                  .input = config.input,
                  .tile = {kWarpSize, kThreads / kWarpSize, 1},
                  .threads = kThreads,
                  .blocksPerSm = kBlocksPerSm,
                  .sumOrder = SumOrder::inRuns,
                  .universal = true};
  return named(spec);
}

}  // namespace general

void SWITCHBLAS_APPEND_SHARD(Catalogue& catalogue) {
  using namespace general;
  forEachInShard<kConfigs>([&]<class C>(C) {
    catalogue.add(describe(C::value), reinterpret_cast<const void*>(gemm<C>), launch);
  });
}

}  // namespace switchblas
