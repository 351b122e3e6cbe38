// A thread takes one element at a time: these passes are for checking, not for speed.
#include <algorithm>

#include "kernels/passes/compare.hpp"
#include "kernels/ptx/grid.cuh"

namespace switchblas {
namespace {

constexpr int kThreads = 256;

// Calls `visit` with each element's index in a packed copy, and its place in D.
template <class Visit>
__device__ void forEachElement(const Problem& problem, Visit visit) {
  ptx::awaitPriorKernels();
  for (int64_t index = int64_t{blockIdx.x} * kThreads + threadIdx.x;
       index < problem.m * problem.n * problem.batch; index += int64_t{gridDim.x} * kThreads) {
    const int64_t line = index / problem.m;
    const Origin at{index % problem.m, line % problem.n, line / problem.n};
    if (belongsToResult(problem, at)) visit(index, at);
  }
}

__global__ void __launch_bounds__(kThreads)
    copyOfD(const __grid_constant__ GemmArgs args, Towards target, char* packed) {
  const Problem& problem = args.problem;
  const DataType type = typeOfD(problem);
  forEachElement(problem, [&](int64_t index, Origin at) {
    char* const inD = const_cast<char*>(bytesAt(args.operands.d, type, at, problem));
    char* const inCopy = packed + index * sizeOf(type);
    const char* const from = target == Towards::d ? inCopy : inD;
    char* const to = target == Towards::d ? inD : inCopy;
    for (int byte = 0; byte < sizeOf(type); ++byte) to[byte] = from[byte];
  });
}

__global__ void __launch_bounds__(kThreads)
    compare(const __grid_constant__ GemmArgs args, const __grid_constant__ Comparison comparison) {
  const Problem& p = args.problem;
  const DataType type = typeOfD(p);
  forEachElement(p, [&](int64_t index, Origin at) {
    const double found = numberAt(bytesAt(args.operands.d, type, at, p), type);
    const double expected = numberAt(comparison.expected, type, index);
    const char* const old = static_cast<const char*>(comparison.before) + index * sizeOf(type);
    const Judge::Ruling ruling = comparison.judge.on(p, args.operands, at, found, expected, old);
    if (ruling.agrees) return;
    Differences& differences = *comparison.differences;
    if (atomicAdd(&differences.count, 1) > 0) return;
    differences.row = at.row;
    differences.column = at.column;
    differences.batch = at.batch;
    differences.found = found;
    differences.expected = ruling.wanted;
    differences.bound = ruling.bound;
  });
}

template <class... Parameters>
cudaError_t launchOverD(void (*kernel)(GemmArgs, Parameters...), const Launch& launch,
                        Parameters... values) {
  constexpr int64_t kMaxBlocks = 1 << 16;
  const Problem& problem = launch.args.problem;
  const int64_t blocks = ceilDiv(problem.m * problem.n * problem.batch, kThreads);
  void* parameters[] = {const_cast<GemmArgs*>(&launch.args), &values...};
  return launchFunction(reinterpret_cast<const void*>(kernel),
                        {static_cast<unsigned>(std::min(blocks, kMaxBlocks)), kThreads}, parameters,
                        launch);
}

}  // namespace

cudaError_t launchCopyOfD(Towards target, void* packed, const Launch& launch) {
  return launchOverD(copyOfD, launch, target, static_cast<char*>(packed));
}

cudaError_t launchCompare(Comparison comparison, const Launch& launch) {
  return launchOverD(compare, launch, comparison);
}

}  // namespace switchblas
