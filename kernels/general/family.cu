// The kernel that is right for every size, stride and alignment, so that the selector always has an
// answer. One thread makes one element of D, with 64-bit indices throughout.
#include <cuda_fp8.h>

#include <algorithm>

#include "kernels/general/config.hpp"
#include "kernels/parts/output.cuh"
#include "kernels/ptx/grid.cuh"

namespace switchblas {
namespace general {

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

inline cudaError_t launch(const Kernel& kernel, const KernelSpec&, const Launch& launch) {
  constexpr int64_t kMaxBlocks = 1 << 20;
  const Problem& problem = launch.args.problem;
  const int64_t blocks = ceilDiv(problem.m * problem.n * problem.batch, kThreads);
  void* parameter = const_cast<GemmArgs*>(&launch.args);
  return launchKernel(kernel, {static_cast<unsigned>(std::min(blocks, kMaxBlocks)), kThreads},
                      &parameter, launch);
}

#define SWITCHBLAS_ENTRY "kernels/general/entry.cuh"
#include "general_kernels.inc"

}  // namespace general

void SWITCHBLAS_APPEND_SHARD(Catalogue& catalogue) {
#define SWITCHBLAS_ADD(name, config) \
  catalogue.add(describe(config), reinterpret_cast<const void*>(general::name), general::launch);
  SWITCHBLAS_EACH_KERNEL(SWITCHBLAS_ADD)
}

}  // namespace switchblas
