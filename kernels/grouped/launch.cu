#include "kernels/grouped/grouped.hpp"
#include "kernels/grouped/kernel.cuh"

namespace switchblas::grouped {
namespace {

template <DataType kInput, Layout kLayout>
cudaError_t launchKernels(const GroupTable& table, Lists lists, const Launch& launch) {
  constexpr Config kConfig = configOf(kInput, kLayout);
  constexpr int kBlocks = kConfig.cluster.size();
  static const Kernel kernel{reinterpret_cast<const void*>(gemm<kInput, kLayout>)};
  void* parameters[] = {const_cast<GroupTable*>(&table), &lists};
  const cudaError_t error =
      launchFunction(reinterpret_cast<const void*>(setUp<kLayout>),
                     {static_cast<unsigned>(table.strips), kWarpSize}, parameters, launch);
  if (error != cudaSuccess) return error;
  const int clusters = std::min(table.tiles, launch.device.smCount / kBlocks);
  return launchKernel(kernel,
                      {.blocks = static_cast<unsigned>(clusters * kBlocks),
                       .threads = kConfig.threads(),
                       .sharedBytes = sizeof(Shared<kConfig>),
                       .clusterSize = kBlocks},
                      &parameters[1], launch);
}

// In the order of Layout.
template <DataType kInput>
constexpr std::array kLaunchers{
    launchKernels<kInput, Layout::nn>, launchKernels<kInput, Layout::nt>,
    launchKernels<kInput, Layout::tn>, launchKernels<kInput, Layout::tt>};

}  // namespace

int64_t scratchBytesOf(const GroupTable& table) {
  return table.strips * sizeof(Strip) + table.tiles * sizeof(ListedTile);
}

cudaError_t launchTable(const GroupTable& table, DataType input, DataType output,
                        const Execution& execution) {
  static_assert(sizeof(Strip) % 128 == 0, "TMA wants its maps aligned");
  auto* const strips = static_cast<Strip*>(execution.scratch);
  const Lists lists{strips, reinterpret_cast<ListedTile*>(strips + table.strips), table.tiles,
                    output};
  const auto& launchers =
      input == DataType::bf16 ? kLaunchers<DataType::bf16> : kLaunchers<DataType::f16>;
  return launchers[static_cast<size_t>(table.layout)](table, lists,
                                                      {{}, execution.device, execution.stream});
}

}  // namespace switchblas::grouped
