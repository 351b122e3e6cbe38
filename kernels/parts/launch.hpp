// The host side of a kernel: its entry in the catalogue, and the launch itself.
// Past this point the host has no templates.
#pragma once

#include <cuda_runtime_api.h>

#include <atomic>
#include <deque>
#include <vector>

#include "core/gemm_args.hpp"

namespace switchblas {

struct Launch {
  const GemmArgs& args;
  const DeviceInfo& device;
  cudaStream_t stream = nullptr;
};

struct Kernel;
using Launcher = cudaError_t (*)(const Kernel&, const KernelSpec&, const Launch&);

struct Kernel {
  const void* function = nullptr;
  Launcher launch = nullptr;
  // One bit per device on which the function's shared-memory limit has been raised.
  mutable std::atomic<uint64_t> preparedDevices{0};
};

struct Catalogue {
  std::vector<KernelSpec> specs;
  std::deque<Kernel> kernels;

  void add(KernelSpec spec, const void* function, Launcher launch);
};

struct Grid {
  dim3 blocks;
  dim3 threads;
  int sharedBytes = 0;
  int clusterSize = 1;
  bool mayOverlap = true;  // with the end of the kernel before it
  int nativeSm = KernelSpec::kUsualNativeSm;
};

// Launches with programmatic dependent launch, so `function` must call awaitPriorKernels() before
// it touches global memory.
cudaError_t launchFunction(const void* function, const Grid& grid, void** parameters,
                           const Launch& launch);

// The same for a kernel of the catalogue, which may need more than 48 KiB of shared memory.
cudaError_t launchKernel(const Kernel& kernel, const Grid& grid, void** parameters,
                         const Launch& launch);

// One block for each item of the schedule, or one wave of blocks if the kernel is persistent.
Grid gridOfSchedule(const KernelSpec& spec, const Launch& launch);

// The Launcher of a kernel that has a schedule and takes GemmArgs alone.
cudaError_t launchSchedule(const Kernel& kernel, const KernelSpec& spec, const Launch& launch);

}  // namespace switchblas
