// Scratch for calls that are captured into CUDA graphs. Child graphs reject allocation nodes, so
// these are ordinary allocations, which each graph holds through a CUDA user object. The calling
// thread must be in relaxed capture mode.
#pragma once

#include <cuda_runtime_api.h>

#include <atomic>
#include <list>
#include <mutex>
#include <thread>

#include "core/problem.hpp"

namespace switchblas {

struct Capture {
  unsigned long long id = 0;
  cudaGraph_t graph = nullptr;
  cudaStream_t stream = nullptr;
  const void* workspace = nullptr;
  std::thread::id thread = std::this_thread::get_id();
};

class GraphBuffers {
 public:
  static constexpr int64_t kMaxBytes = 8 * kDefaultScratchLimit;
  static constexpr int64_t kMaxIdleBytes = 2 * kDefaultScratchLimit;

  // Valid for as long as the graph, or any copy or instance of it, lives. Null if there is no room.
  void* lend(int64_t bytes, const Capture& capture);

  // Frees buffers that no graph holds, down to kMaxIdleBytes. Doing so waits for the device.
  void trim();

 private:
  struct Buffer {
    void* data = nullptr;
    int64_t bytes = 0;
    Capture user;  // the latest
    std::atomic<int> graphs = 0;
  };

  Buffer* find(int64_t bytes, const Capture& capture);
  Buffer* allocate(int64_t bytes);
  void freeIdleBeyond(int64_t limit);

  std::mutex mutex_;
  std::list<Buffer> buffers_;  // smallest first
};

}  // namespace switchblas
