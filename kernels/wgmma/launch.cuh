// Between the catalogue and a wgmma kernel: enters it, and launches it with its tensor maps.
#pragma once

#include "kernels/wgmma/host.hpp"
#include "kernels/wgmma/kernel.cuh"

namespace switchblas::wgmma {

template <Config kConfig>
cudaError_t launchConfig(const Kernel& kernel, const KernelSpec& spec, const Launch& launch) {
  constexpr bool kStoresByTma = !kConfig.writesFp8() && !kConfig.swapped;
  const Shortcut shortcut = shortcutOf(kConfig, launch.args);
  const DataType stored =
      shortcut == Shortcut::partial ? DataType::f32 : launch.args.problem.output;
  const int storeBoxColumns = kStoresByTma ? kConfig.storeBoxColumns(sizeOf(stored)) : 0;
  return tma::launchWithMaps({kConfig.stage(), storeBoxColumns, kConfig.dealsTiles(), shortcut},
                             kernel, spec, launch);
}

template <Config kConfig>
void addKernel(Catalogue& catalogue, void (*function)(GemmArgs, tma::MapsWithEdges)) {
  constexpr int kSharedBytes = sizeof(Shared<kConfig>);
  static_assert((kSharedBytes + kReservedSharedBytes) * kConfig.blocksPerSm <=
                tma::kSharedBytesPerSm);
  const auto add = [&](KernelSpec spec) {
    catalogue.add(std::move(spec), reinterpret_cast<const void*>(function), launchConfig<kConfig>);
  };
  add(describe(kConfig, kSharedBytes));
  if constexpr (kConfig.alsoTurnsB) add(describeTurningB(kConfig, kSharedBytes));
}

}  // namespace switchblas::wgmma
