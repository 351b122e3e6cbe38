// The second pass of split-K: from the partial sums that a kernel left in scratch memory to D.
// A thread adds packs of four rows. When the slices are many and the
// packs few, several threads share a pack and take every so many slices each.
#include <algorithm>
#include <bit>

#include "kernels/parts/output.cuh"
#include "kernels/parts/slice_sum.cuh"
#include "kernels/passes/passes.hpp"
#include "kernels/ptx/grid.cuh"

namespace switchblas {
namespace {

constexpr int kThreads = 256;
constexpr int kBlocksPerSm = 2;
constexpr int kRows = 4;
constexpr int kMaxSharers = 64;
constexpr int kSlicesPerSharer = 8;

// The result is valid in the threads with y = 0.
template <class AccPack>
__device__ AccPack addSharers(AccPack acc) {
  __shared__ AccPack shared[kThreads];
  const int thread = static_cast<int>(threadIdx.y * blockDim.x + threadIdx.x);
  for (int half = static_cast<int>(blockDim.y / 2); half > 0; half /= 2) {
    if (threadIdx.y >= half && threadIdx.y < 2 * half) shared[thread] = acc;
    // The upper half has written before the lower reads. No slot is written twice, so one barrier
    // in each round is enough.
    ptx::syncBlock();
    if (threadIdx.y < half) acc += shared[thread + half * blockDim.x];
  }
  return acc;
}

template <DataType kInput>
__global__ void __launch_bounds__(kThreads, kBlocksPerSm)
    reduce(const __grid_constant__ GemmArgs args, const Divisor packsPerColumn) {
  using AccPack = Pack<Accumulator<kInput>, kRows>;
  const Schedule& schedule = args.schedule;
  const int slices = schedule.slices.value();
  const unsigned packsPerSlot = packsPerColumn.value() * schedule.slotColumns;
  const Work tile = schedule.fold(schedule.tileAt(static_cast<int>(blockIdx.x)));
  const int rows = static_cast<int>(args.problem.m) - tile.row;
  const int columns = min(schedule.slotColumns, static_cast<int>(args.problem.n) - tile.column);
  const PackRange range{blockIdx.y * blockDim.x + threadIdx.x,
                        static_cast<unsigned>(packsPerColumn.value() * columns),
                        gridDim.y * blockDim.x};
  // Rows past the matrix's edge are added too, whatever they hold, but never stored.
  const AccPack* slots = static_cast<const AccPack*>(args.partials) +
                         (blockIdx.x * slices + threadIdx.y) * packsPerSlot;
  const auto load = [&](unsigned pack, unsigned slice) {
    return slots[slice * blockDim.y * packsPerSlot + pack];
  };

  ptx::awaitPriorKernels();
  withOutputOfBatch<kInput>(args, tile.batch, [&](const auto& output) {
    const bool plain = output.isPlain() && output.template movesPacksOf<kRows>();
    const auto store = [&](unsigned pack, const AccPack& total) {
      const int column = packsPerColumn.divide(static_cast<int>(pack));
      const int row = static_cast<int>((pack - column * packsPerColumn.value()) * kRows);
      if (plain && row + kRows <= rows) {
        storePack(output.d + (tile.row + row) + (tile.column + column) * output.ldd,
                  output.scaled(total));
      } else {
        output.storeClipped(tile.row + row, tile.column + column, total, rows - row);
      }
    };
    if (blockDim.y == 1) return addSlices(range, slices, load, store);
    // The grid then has a thread for every pack.
    AccPack own{};
    addSlicesInGroups<1, kSlicesPerSharer>(range, ceilDiv(slices - threadIdx.y, blockDim.y), load,
                                           [&](unsigned, const AccPack& total) { own = total; });
    own = addSharers(own);
    if (threadIdx.y == 0 && range.first < range.end) store(range.first, own);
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

unsigned tilesOf(const Schedule& schedule) { return schedule.workCount / schedule.slices.value(); }

unsigned packsPerSlotOf(const Schedule& schedule) {
  return schedule.slotRows / kRows * schedule.slotColumns;
}

// A thread takes as long to start as to add several packs, so the grid is at most one wave.
unsigned threadsPerTileOf(const Schedule& schedule, const DeviceInfo& device) {
  return device.smCount * kBlocksPerSm * kThreads / tilesOf(schedule);
}

unsigned sharersOf(const Schedule& schedule, const DeviceInfo& device) {
  const unsigned slices = schedule.slices.value();
  const unsigned spare = threadsPerTileOf(schedule, device) / packsPerSlotOf(schedule);
  return std::min({std::bit_ceil(ceilDiv(slices, kSlicesPerSharer)),
                   std::bit_floor(std::max(1u, spare)), unsigned{kMaxSharers}});
}

}  // namespace

cudaError_t launchPass(const Reduce& pass, const Execution& execution) {
  const Launch launch{pass.args, execution.device, execution.stream};
  const Schedule& schedule = launch.args.schedule;
  const unsigned tiles = tilesOf(schedule);
  Divisor packsPerColumn(schedule.slotRows / kRows);
  const unsigned packs = packsPerSlotOf(schedule);
  const unsigned threadsPerTile = threadsPerTileOf(schedule, launch.device);
  const unsigned sharers = sharersOf(pass.ofLargestPanel, launch.device);
  const unsigned width = kThreads / sharers;
  const unsigned mostBlocks = sharers > 1 ? packs : std::max(1u, threadsPerTile / kThreads);
  const Grid grid{.blocks = {tiles, std::min(ceilDiv(packs, width), mostBlocks)},
                  .threads = {width, sharers}};
  void* parameters[] = {const_cast<GemmArgs*>(&launch.args), &packsPerColumn};
  return launchFunction(reduceFor(launch.args.problem.input), grid, parameters, launch);
}

}  // namespace switchblas
