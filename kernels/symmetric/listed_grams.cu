// A grid's x runs over the items, and its y over shares of an item's squares. Each share has a
// flag.
#include <algorithm>

#include "core/integer_math.hpp"
#include "kernels/ptx/grid.cuh"
#include "kernels/symmetric/listed_grams.hpp"
#include "kernels/symmetric/mirror_images.cuh"

namespace switchblas {
namespace {

constexpr int kThreads = kMirrorSquare * kMirrorSquare;

// One wave, since most calls list no matrix twice, and their blocks leave at once.
dim3 blocksOf(const Problem& problem, const DeviceInfo& device) {
  const int64_t wave = int64_t{4} * device.smCount;
  const int64_t items = std::min(problem.batch, wave);
  const int64_t squares = ceilDiv(problem.m, kMirrorSquare);
  return {static_cast<unsigned>(items), static_cast<unsigned>(std::min(wave / items, squares))};
}

__device__ unsigned threadInBlock() { return threadIdx.y * kMirrorSquare + threadIdx.x; }

// All threads of the block call `visit(item)` together.
template <class Visit>
__device__ void forEachGram(const GemmArgs& args, Visit visit) {
  const Problem& problem = args.problem;
  const auto isGram = [&](int64_t item) {
    return batchOf<float>(args.operands.a, item, problem) ==
           batchOf<float>(args.operands.b, item, problem);
  };
  const int64_t stride = gridDim.x;
  bool hasAny = false;
  for (int64_t item = blockIdx.x + threadInBlock() * stride; item < problem.batch;
       item += kThreads * stride) {
    hasAny |= isGram(item);
  }
  if (__syncthreads_or(hasAny) == 0) return;
  for (int64_t item = blockIdx.x; item < problem.batch; item += stride) {
    if (isGram(item)) visit(item);
  }
}

template <class Visit>
__device__ void forEachPairOfShare(const Matrix& matrix, int64_t item, const Problem& problem,
                                   Visit visit) {
  auto* const data = const_cast<float*>(batchOf<float>(matrix, item, problem));
  const int64_t squares = ceilDiv(problem.m, kMirrorSquare);
  // Shares start each column one further on, since the columns grow shorter.
  for (int64_t across = 0; across < squares; ++across) {
    const unsigned first = (blockIdx.y + static_cast<unsigned>(across)) % gridDim.y;
    for (int64_t down = across + first; down < squares; down += gridDim.y) {
      visitMirrored(data, matrix.ld, problem.m, down, across, visit);
    }
  }
}

__global__ void checkListedGrams(const __grid_constant__ GemmArgs args, bool* isAsymmetric) {
  ptx::awaitPriorKernels<false>();
  const bool readsC = valueOf<float>(args.operands.beta, args.operands.scalarType) != 0;
  forEachGram(args, [&](int64_t item) {
    bool differs = false;
    if (readsC) {
      forEachPairOfShare(args.operands.c, item, args.problem,
                         [&](float x, float y) { differs |= !mirrorsAgree(x, y); });
    }
    differs = __syncthreads_or(differs) != 0;
    if (threadInBlock() == 0) isAsymmetric[item * gridDim.y + blockIdx.y] = differs;
  });
}

__global__ void mirrorListedGrams(const __grid_constant__ GemmArgs args, const bool* isAsymmetric) {
  ptx::awaitPriorKernels();
  forEachGram(args, [&](int64_t item) {
    bool differs = false;
    for (unsigned share = threadInBlock(); args.problem.readsC && share < gridDim.y;
         share += kThreads) {
      differs |= isAsymmetric[item * gridDim.y + share];
    }
    if (__syncthreads_or(differs) != 0) return;
    forEachPairOfShare(args.operands.d, item, args.problem, [](float& x, float& y) {
      if (__float_as_uint(x) != __float_as_uint(y)) x = y = meanOfMirrors(x, y);
    });
  });
}

template <class Function>
cudaError_t launchOverGrams(Function* function, void* flags, const Launch& launch) {
  void* parameters[] = {const_cast<GemmArgs*>(&launch.args), static_cast<void*>(&flags)};
  return launchFunction(
      reinterpret_cast<const void*>(function),
      {blocksOf(launch.args.problem, launch.device), {kMirrorSquare, kMirrorSquare}}, parameters,
      launch);
}

}  // namespace

int64_t flagBytesOfListedGrams(const Problem& problem, const DeviceInfo& device) {
  return problem.readsC ? problem.batch * blocksOf(problem, device).y : 0;
}

cudaError_t launchCheckOfListedGrams(void* flags, const Launch& launch) {
  return launch.args.problem.readsC ? launchOverGrams(checkListedGrams, flags, launch)
                                    : cudaSuccess;
}

cudaError_t launchMirrorOfListedGrams(void* flags, const Launch& launch) {
  return launchOverGrams(mirrorListedGrams, flags, launch);
}

}  // namespace switchblas
