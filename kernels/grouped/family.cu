// Groups of 16-bit products on sm_90: the entry in the catalogue, and the two launches of a table.
#include "kernels/grouped/kernel.cuh"
#include "kernels/passes/passes.hpp"
#include "kernels/wgmma/host.hpp"

namespace switchblas::grouped {
namespace {

template <DataType kInput, Layout kLayout>
cudaError_t launchKernels(const GroupTable& table, Lists lists, const Launch& launch) {
  constexpr Config kConfig = configOf(kInput, kLayout);
  constexpr int kBlocks = kConfig.cluster.size();
  static const Kernel kernel{reinterpret_cast<const void*>(sm90_wgmma_grouped<kInput, kLayout>)};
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

}  // namespace switchblas::grouped

namespace switchblas {

void SWITCHBLAS_APPEND_SHARD(Catalogue& catalogue) {
  constexpr const char* kName = "sm90_wgmma_grouped";
  constexpr wgmma::Config kConfig = grouped::configOf(DataType::bf16, Layout::tn);
  KernelSpec spec = wgmma::describe(kConfig, sizeof(wgmma::Shared<kConfig>));
  spec.name = spec.twinName = kName;
  spec.form = Form::grouped;
  spec.secondInput = DataType::f16;
  spec.layout.reset();
  spec.needsAlignment = spec.splitsK = spec.reducesInCluster = false;
  catalogue.add(spec, nullptr, nullptr);
}

cudaError_t launchPass(const MultiplyGroups& pass, const Execution& execution) {
  using namespace grouped;
  static_assert(sizeof(Strip) % 128 == 0, "TMA wants its maps aligned");
  static_assert(sizeof(Strip) <= kStripBytes && sizeof(ListedTile) <= kTileBytes);
  const GroupTable& table = pass.table;
  auto* const strips = static_cast<Strip*>(pass.scratch);
  const Lists lists{strips, reinterpret_cast<ListedTile*>(strips + table.strips), table.tiles,
                    pass.output};
  const auto& launchers =
      pass.input == DataType::bf16 ? kLaunchers<DataType::bf16> : kLaunchers<DataType::f16>;
  return launchers[static_cast<size_t>(table.layout)](table, lists,
                                                      {{}, execution.device, execution.stream});
}

}  // namespace switchblas
