// A CUDA runtime that runs nothing. Linked in place of the real one, it plays an H100 and notes
// what the library asks of it, so that dispatch is tested without a GPU. Its addresses are never
// read.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace switchblas::test {

struct SimulatedCuda {
  struct Launch {
    const void* function = nullptr;
    std::string symbol;
    unsigned clusterSize = 1;
    unsigned blocks = 0;
  };

  // What a test may set.
  unsigned largestCluster = 8;  // 0 refuses every launch
  int64_t freeBytes = int64_t{64} << 30;
  bool isCapturing = false;
  unsigned long long context = 1;
  std::function<void(const Launch&, const cudaLaunchConfig_t&, void** parameters)> onLaunch;

  // What it has seen.
  std::vector<Launch> launches;
  int refusals = 0;
  std::vector<int64_t> allocations;  // their sizes, in order
  std::map<const void*, int64_t> heldBytes;
};

SimulatedCuda& simulatedCuda();

// As CUDA does when the graphs that were captured so far have been destroyed.
void destroyGraphs();

}  // namespace switchblas::test
