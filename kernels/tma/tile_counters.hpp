// Which counter a launch may draw its tiles from; tile_dealer.cuh draws them. A launch leaves its
// counter at zero, so all that matters is that no other launch uses it at the same time.
#pragma once

#include <cuda_runtime_api.h>

namespace switchblas::tma {

constexpr int kTileCounters = 16384;
constexpr int kNoCounter = -1;

// A stream keeps one counter, and each captured launch gets its own, since graphs and their
// branches may run together. kNoCounter once all are taken.
int counterFor(cudaStream_t stream);

}  // namespace switchblas::tma
