// The second pass of split-K: from the partial sums that a kernel left in scratch memory to D.
// A thread adds packs of four rows. When the slices are many and the
// packs few, several threads share a pack and take every so many slices each.
#include <algorithm>
#include <bit>

#include "kernels/parts/output.cuh"
#include "kernels/parts/slice_sum.cuh"
#include "kernels/passes/passes.hpp"
#include "kernels/ptx/grid.cuh"
#include "kernels/ptx/registers.cuh"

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

// Where a pack's total goes.
template <class Out>
struct Target {
  int row;
  int column;
  Out* ifPlain;  // null unless the whole pack is only scaled and stored
};

// The slots of the tile that blockIdx.x stands for, and its part of D.
template <class Acc, class Out>
class Slots {
 public:
  using AccPack = Pack<Acc, kRows>;

  __device__ Slots(const GemmArgs& args, Divisor packsPerColumn)
      : packsPerColumn_(packsPerColumn),
        packsPerSlot_(packsPerColumn.value() * args.schedule.slotColumns),
        tile_(args.schedule.fold(args.schedule.tileAt(static_cast<int>(blockIdx.x)))),
        rows_(static_cast<int>(args.problem.m)),
        columns_(min(args.schedule.slotColumns, static_cast<int>(args.problem.n) - tile_.column)),
        first_(static_cast<const AccPack*>(args.partials) +
               blockIdx.x * args.schedule.slices.value() * packsPerSlot_),
        output_(outputOfBatch<Out>(args, tile_.batch)),
        isPlain_(output_.isPlain() && output_.template movesPacksOf<kRows>()) {}

  // Rows past the matrix's edge are added too, whatever they hold, but never stored.
  __device__ PackRange packsOfThread() const {
    return {blockIdx.y * blockDim.x + threadIdx.x,
            static_cast<unsigned>(packsPerColumn_.value() * columns_), gridDim.y * blockDim.x};
  }

  __device__ const AccPack* at(unsigned pack, unsigned slice) const {
    return first_ + (slice * packsPerSlot_ + pack);
  }

  __device__ unsigned packsPerSlot() const { return packsPerSlot_; }

  __device__ Target<Out> targetOf(unsigned pack) const {
    const int across = packsPerColumn_.divide(static_cast<int>(pack));
    const int row = tile_.row + static_cast<int>(pack - across * packsPerColumn_.value()) * kRows;
    const int column = tile_.column + across;
    return {row, column,
            isPlain_ && rows_ - row >= kRows ? output_.d + row + column * output_.ldd : nullptr};
  }

  __device__ void store(const Target<Out>& target, const AccPack& total) const {
    // ptxas puts the true side last.
    if (target.ifPlain == nullptr) {
      output_.storeClipped(target.row, target.column, total, rows_ - target.row);
    } else {
      __builtin_assume(__isGlobal(target.ifPlain));
      storePack(target.ifPlain, output_.scaled(total));
    }
  }

 private:
  Divisor packsPerColumn_;
  unsigned packsPerSlot_;
  Work tile_;
  int rows_;     // of D
  int columns_;  // of the tile
  const AccPack* first_;
  Output<Out> output_;
  bool isPlain_;
};

// Most calls have their Slots worked out while the kernel before still runs.
__device__ void awaitWhatSlotsRead(const GemmArgs& args) {
  const Operands& operands = args.operands;
  if (args.problem.pointerArrays || operands.alpha.onDevice != nullptr ||
      operands.beta.onDevice != nullptr) {
    ptx::awaitPriorKernels<false>();
  }
}

// The grid has blockDim.y threads for every pack. Such a pass is all latency, so it has every
// address ready, and no jump to cold code, once the sums have arrived.
template <class Acc, class Out>
__global__ void __launch_bounds__(kThreads, kBlocksPerSm)
    reduceFewPacks(const __grid_constant__ GemmArgs args, const Divisor packsPerColumn) {
  awaitWhatSlotsRead(args);
  const Slots<Acc, Out> slots(args, packsPerColumn);
  const PackRange range = slots.packsOfThread();
  const bool hasPack = range.first < range.end;
  unsigned ownSlices =
      hasPack ? ceilDiv(args.schedule.slices.value() - threadIdx.y, blockDim.y) : 0;
  const unsigned stride = blockDim.y * slots.packsPerSlot();
  const auto* first = slots.at(range.first, threadIdx.y);
  Target<Out> target = slots.targetOf(range.first);
  ptx::pinRegisters(ownSlices);
  ptx::pinRegisters(first);
  ptx::pinRegisters(target.ifPlain);
  __builtin_assume(__isGlobal(first));

  ptx::awaitPriorKernels();
  Pack<Acc, kRows> own{};
  addSlicesInGroups<1, kSlicesPerSharer>(
      {0, 1, 1}, static_cast<int>(ownSlices),
      [&](unsigned, unsigned i) {
        const unsigned offset = i * stride;
        return first[offset];
      },
      [&](unsigned, const auto& total) { own = total; });
  own = addSharers(own);
  if (threadIdx.y == 0 && hasPack) slots.store(target, own);
}

template <class Acc, class Out>
__global__ void __launch_bounds__(kThreads, kBlocksPerSm)
    reduceManyPacks(const __grid_constant__ GemmArgs args, const Divisor packsPerColumn) {
  awaitWhatSlotsRead(args);
  const Slots<Acc, Out> slots(args, packsPerColumn);
  ptx::awaitPriorKernels();
  addSlices(
      slots.packsOfThread(), args.schedule.slices.value(),
      [&](unsigned pack, unsigned slice) { return *slots.at(pack, slice); },
      [&](unsigned pack, const auto& total) { slots.store(slots.targetOf(pack), total); });
}

template <class Acc, class Out>
const void* reduceAs(bool hasFewPacks) {
  return reinterpret_cast<const void*>(hasFewPacks ? reduceFewPacks<Acc, Out>
                                                   : reduceManyPacks<Acc, Out>);
}

const void* reduceFor(const Problem& problem, bool hasFewPacks) {
  switch (problem.output) {
    case DataType::f16:
      return reduceAs<float, __half>(hasFewPacks);
    case DataType::bf16:
      return reduceAs<float, __nv_bfloat16>(hasFewPacks);
    case DataType::f64:
      return reduceAs<double, double>(hasFewPacks);
    case DataType::i32:
      return reduceAs<int32_t, int32_t>(hasFewPacks);
    default:
      return problem.input == DataType::i8 ? reduceAs<int32_t, float>(hasFewPacks)
                                           : reduceAs<float, float>(hasFewPacks);
  }
}

unsigned tilesOf(const Schedule& schedule) { return schedule.workCount / schedule.slices.value(); }

unsigned packsPerSlotOf(const Schedule& schedule) {
  return schedule.slotRows / kRows * schedule.slotColumns;
}

// A thread takes as long to start as to add several packs, so a large grid is one wave.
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
  const bool hasFewPacks = sharers > 1 || packs <= 2 * threadsPerTile;
  const unsigned mostBlocks = hasFewPacks ? packs : std::max(1u, threadsPerTile / kThreads);
  const Grid grid{.blocks = {tiles, std::min(ceilDiv(packs, width), mostBlocks)},
                  .threads = {width, sharers}};
  void* parameters[] = {const_cast<GemmArgs*>(&launch.args), &packsPerColumn};
  return launchFunction(reduceFor(launch.args.problem, hasFewPacks), grid, parameters, launch);
}

}  // namespace switchblas
