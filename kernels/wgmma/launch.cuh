// Between the catalogue and a wgmma kernel: enters it, and launches it with its tensor maps.
#pragma once

#include "kernels/wgmma/host.hpp"
#include "kernels/wgmma/kernel.cuh"

namespace switchblas::wgmma {

template <Config kConfig>
cudaError_t launchConfig(const Kernel& kernel, const KernelSpec& spec, const Launch& launch) {
  const int storeBoxColumns =
      kConfig.writesFp8() ? 0 : kConfig.storeBoxColumns(sizeOf(launch.args.problem.output));
  return tma::launchWithMaps(kConfig.stage(), storeBoxColumns, kernel, spec, launch);
}

template <Config kConfig>
void addKernel(Catalogue& catalogue, void (*function)(GemmArgs, tma::TensorMaps)) {
  constexpr int kSharedBytes = sizeof(Shared<kConfig>);
  const auto add = [&](KernelSpec spec) {
    catalogue.add(std::move(spec), reinterpret_cast<const void*>(function), launchConfig<kConfig>);
  };
  add(describe(kConfig, kSharedBytes));
  if constexpr (kConfig.alsoTurnsB) add(describeTurningB(kConfig, kSharedBytes));
}

}  // namespace switchblas::wgmma
