// The pass that turns f32 sums into an FP8 D: C, bias, activation, amax, and then D's scale.
#include <cuda_fp8.h>

#include <algorithm>

#include "kernels/fp8/fp8.hpp"
#include "kernels/parts/output.cuh"
#include "kernels/ptx/grid.cuh"

namespace switchblas::fp8 {
namespace {

constexpr int kThreads = 256;
constexpr int kBlocksPerSm = 4;
constexpr int kRows = 4;

struct Job {
  const float* sums = nullptr;
  Divisor packsPerColumn;
  int packs = 0;
  Fp8Output output;
};

// Magnitudes order as their bits do, with NaN on top.
__device__ unsigned magnitudeBits(float value) { return __float_as_uint(value) & 0x7fffffff; }

// `Old` is the element of C.
template <class Old>
__global__ void __launch_bounds__(kThreads, kBlocksPerSm)
    quantise(const __grid_constant__ GemmArgs args, const __grid_constant__ Job job) {
  ptx::awaitPriorKernels();
  const Operands& operands = args.operands;
  const Bias& bias = operands.bias;
  const float beta = valueOf<float>(operands.beta, operands.scalarType);
  const float ofD = scaleAt({job.output.scaleD}, 0);
  const auto format = job.output.isE5m2 ? __NV_E5M2 : __NV_E4M3;
  const Old* c = batchOf<Old>(operands.c, 0, args.problem);
  auto* d = const_cast<uint8_t*>(batchOf<uint8_t>(operands.d, 0, args.problem));

  unsigned largest = 0;
  for (int pack = blockIdx.x * kThreads + threadIdx.x; pack < job.packs;
       pack += gridDim.x * kThreads) {
    const int column = job.packsPerColumn.divide(pack);
    const int row = (pack - column * job.packsPerColumn.value()) * kRows;
    const auto sums = loadPack<kRows>(job.sums + pack * kRows);
    Pack<Old, kRows> old{};
    if (beta != 0) old = loadPack<kRows>(c + row + column * operands.c.ld);
    Pack<uint8_t, kRows> result;
#pragma unroll
    for (int i = 0; i < kRows; ++i) {
      float value = sums.at[i];
      if (beta != 0) value += beta * static_cast<float>(old.at[i]);
      if (bias.data != nullptr) value += biasAt<float>(bias, bias.perColumn ? column : row + i);
      if (operands.activation != Activation::none) value = activate(value, operands.activation);
      largest = max(largest, magnitudeBits(value));
      result.at[i] = __nv_cvt_float_to_fp8(ofD * value, __NV_SATFINITE, format);
    }
    storePack(d + row + column * operands.d.ld, result);
  }

  if (job.output.amax == nullptr) return;
  largest = __reduce_max_sync(kFullWarp, largest);
  if (threadIdx.x % kWarpSize == 0)
    atomicMax(reinterpret_cast<unsigned*>(job.output.amax), largest);
}

}  // namespace

cudaError_t launchQuantise(const Problem& problem, const Operands& operands,
                           const Fp8Output& output, const Execution& execution) {
  GemmArgs args{problem, operands};
  Job job{static_cast<const float*>(execution.scratch),
          Divisor(static_cast<int>(problem.m / kRows)),
          static_cast<int>(problem.m / kRows * problem.n), output};
  const unsigned blocks =
      std::min(ceilDiv(job.packs, kThreads), execution.device.smCount * kBlocksPerSm);
  const void* function = problem.output == DataType::f16
                             ? reinterpret_cast<const void*>(quantise<__half>)
                             : reinterpret_cast<const void*>(quantise<__nv_bfloat16>);
  void* parameters[] = {&args, &job};
  return launchFunction(function, {blocks, kThreads}, parameters,
                        {args, execution.device, execution.stream});
}

}  // namespace switchblas::fp8
