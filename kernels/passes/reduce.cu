// The second pass of split-K. A thread adds four rows of one column. When the slices are many and
// the tiles few, several threads share those rows and take every so many slices each.
#include <algorithm>
#include <bit>

#include "kernels/parts/output.cuh"
#include "kernels/passes/passes.hpp"
#include "kernels/ptx/grid.cuh"

namespace switchblas {
namespace {

constexpr int kThreads = 256;
constexpr int kRows = 4;
constexpr int kMaxSharers = 64;
constexpr int kLoadsInFlight = 8;

template <class Sum>
__device__ Pack<Sum, kRows> addSlices(const Sum* first, int64_t slotSize, int slices) {
  Pack<Sum, kRows> total{};
  for (int slice = threadIdx.y; slice < slices; slice += kLoadsInFlight * blockDim.y) {
    Pack<Sum, kRows> loaded[kLoadsInFlight] = {};
#pragma unroll
    for (int i = 0; i < kLoadsInFlight; ++i) {
      const int next = slice + i * blockDim.y;
      if (next < slices) loaded[i] = loadPack<kRows>(first + next * slotSize);
    }
#pragma unroll
    for (int i = 0; i < kLoadsInFlight; ++i) total += loaded[i];
  }
  return total;
}

// The result is valid in the threads with y = 0.
template <class Sums>
__device__ Sums addSharers(Sums sums) {
  __shared__ Sums shared[kThreads];
  const int thread = threadIdx.y * blockDim.x + threadIdx.x;
  for (int half = blockDim.y / 2; half > 0; half /= 2) {
    if (threadIdx.y >= half && threadIdx.y < 2 * half) shared[thread] = sums;
    __syncthreads();
    if (threadIdx.y < half) sums += shared[thread + half * blockDim.x];
  }
  return sums;
}

template <DataType kInput>
__global__ void __launch_bounds__(kThreads) reduce(const __grid_constant__ GemmArgs args) {
  using Sum = Accumulator<kInput>;
  const Schedule& schedule = args.schedule;
  const int slices = schedule.slices.value();
  const int64_t slotSize = schedule.slotRows * schedule.slotColumns;
  const Work tile = schedule.tileAt(schedule.wholeTiles + blockIdx.x);
  const int inSlot = (blockIdx.y * blockDim.x + threadIdx.x) * kRows;
  const int row = tile.row + inSlot % schedule.slotRows;
  const int column = tile.column + inSlot / schedule.slotRows;
  const bool inside = inSlot < slotSize && row < args.problem.m && column < args.problem.n;
  const Sum* first =
      static_cast<const Sum*>(args.partials) + blockIdx.x * slotSize * slices + inSlot;

  ptx::awaitPriorKernels();
  const auto sums = addSharers(addSlices(first, slotSize, inside ? slices : 0));
  if (!inside || threadIdx.y != 0) return;
  withOutputOfBatch<kInput>(args, tile.batch, [&](const auto& output) {
    output.storeClipped(row, column, sums, static_cast<int>(args.problem.m) - row);
  });
}

const void* reduceFor(DataType input) {
  if (isFp8(input)) return reinterpret_cast<const void*>(reduce<DataType::e4m3>);
  switch (input) {
    case DataType::f16:
      return reinterpret_cast<const void*>(reduce<DataType::f16>);
    case DataType::bf16:
      return reinterpret_cast<const void*>(reduce<DataType::bf16>);
    case DataType::f64:
      return reinterpret_cast<const void*>(reduce<DataType::f64>);
    case DataType::i8:
      return reinterpret_cast<const void*>(reduce<DataType::i8>);
    default:
      return reinterpret_cast<const void*>(reduce<DataType::f32>);
  }
}

}  // namespace

cudaError_t launchReduce(const Launch& launch) {
  const Schedule& schedule = launch.args.schedule;
  const auto slices = static_cast<unsigned>(schedule.slices.value());
  // The order of the sum depends on the slice count alone.
  const unsigned sharers =
      std::min<unsigned>(std::bit_ceil(ceilDiv(slices, kLoadsInFlight)), kMaxSharers);
  const unsigned width = kThreads / sharers;
  const unsigned packs = schedule.slotRows * schedule.slotColumns / kRows;
  const Grid grid{.blocks = {schedule.slotCount() / slices, ceilDiv(packs, width)},
                  .threads = {width, sharers}};
  void* parameter = const_cast<GemmArgs*>(&launch.args);
  return launchFunction(reduceFor(launch.args.problem.input), grid, &parameter, launch);
}

}  // namespace switchblas
