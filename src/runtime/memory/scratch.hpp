// Scratch memory for the launches of one call: the caller's workspace if that is large enough, else
// stream-ordered memory from our own pool, or inside a capture a buffer that lives with the graph.
#pragma once

#include <cuda_runtime_api.h>

#include "core/device_info.hpp"
#include "runtime/memory/workspace.hpp"

namespace switchblas {

// Allocating or waiting is an error while any thread captures in global mode, unless this thread is
// relaxed.
class RelaxedCaptureMode {
 public:
  RelaxedCaptureMode() { cudaThreadExchangeStreamCaptureMode(&mode_); }
  RelaxedCaptureMode(const RelaxedCaptureMode&) = delete;
  RelaxedCaptureMode& operator=(const RelaxedCaptureMode&) = delete;
  ~RelaxedCaptureMode() { cudaThreadExchangeStreamCaptureMode(&mode_); }

 private:
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

class Scratch {
 public:
  Scratch(int64_t bytes, Workspace workspace, cudaStream_t stream, const DeviceInfo& device)
      : data_(workspace.data), stream_(stream) {
    if (bytes > workspace.bytes) allocate(bytes, workspace, device);
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  // Work that is already on the stream keeps the memory until it has run.
  ~Scratch() {
    if (origin_ == Origin::pool) returnToPool();
  }

  bool isAvailable() const { return origin_ != Origin::nowhere; }
  void* data() const { return data_; }

 private:
  enum class Origin : uint8_t { workspace, pool, graph, nowhere };

  void allocate(int64_t bytes, Workspace workspace, const DeviceInfo& device);
  void returnToPool();

  void* data_;
  cudaStream_t stream_;
  Origin origin_ = Origin::workspace;
};

// Gives the driver back what the current context's pool holds but does not use. A device reset
// would not free it.
void releaseIdleScratch();

}  // namespace switchblas
