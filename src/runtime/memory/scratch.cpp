#include "runtime/memory/scratch.hpp"

#include <map>
#include <mutex>

#include "core/problem.hpp"
#include "runtime/device.hpp"
#include "runtime/immortal.hpp"
#include "runtime/memory/graph_buffers.hpp"

namespace switchblas {
namespace {

cudaMemPool_t createPool(const DeviceInfo& device) {
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  properties.location.id = device.ordinal;
  cudaMemPool_t pool = nullptr;
  if (cudaMemPoolCreate(&pool, &properties) != cudaSuccess) return nullptr;
  // Keep what the largest call needs, with room for fragments, so repeated calls stay off the OS.
  uint64_t keptBytes = 2 * kDefaultScratchLimit;
  cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keptBytes);
  // Making one of the program's streams wait for another could deadlock it.
  int allowed = 0;
  cudaMemPoolSetAttribute(pool, cudaMemPoolReuseAllowInternalDependencies, &allowed);
  return pool;
}

struct ContextMemory {
  explicit ContextMemory(const DeviceInfo& device) : pool(createPool(device)) {}

  const cudaMemPool_t pool;  // null where the driver has no pools
  GraphBuffers graphBuffers;
};

// Kept by context, not by device, so that nothing from before a cudaDeviceReset is used again.
struct Contexts {
  std::mutex mutex;
  std::map<uint64_t, ContextMemory> memory;
};

ContextMemory* memoryOfCurrentContext(const DeviceInfo& device) {
  const std::optional<uint64_t> id = currentContext();
  if (!id) return nullptr;
  Contexts& contexts = immortal<Contexts>();
  const std::lock_guard lock(contexts.mutex);
  return &contexts.memory.try_emplace(*id, device).first->second;
}

}  // namespace

void Scratch::allocate(int64_t bytes, Workspace workspace, const DeviceInfo& device) {
  origin_ = Origin::nowhere;
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  Capture capture{.stream = stream_, .workspace = workspace.data};
  if (cudaStreamGetCaptureInfo(stream_, &status, &capture.id, &capture.graph) != cudaSuccess)
    return;

  const RelaxedCaptureMode relaxed;
  ContextMemory* const memory = memoryOfCurrentContext(device);
  if (memory == nullptr) return;
  if (status == cudaStreamCaptureStatusActive) {
    data_ = memory->graphBuffers.lend(bytes, capture);
    if (data_ != nullptr) origin_ = Origin::graph;
  } else if (status == cudaStreamCaptureStatusNone && memory->pool != nullptr) {
    memory->graphBuffers.trim();
    const auto size = static_cast<size_t>(bytes);
    if (cudaMallocFromPoolAsync(&data_, size, memory->pool, stream_) == cudaSuccess) {
      origin_ = Origin::pool;
    }
  }
}

void Scratch::returnToPool() {
  const RelaxedCaptureMode relaxed;
  cudaFreeAsync(data_, stream_);
}

void releaseIdleScratch() {
  Contexts& contexts = immortal<Contexts>();
  const std::lock_guard lock(contexts.mutex);
  if (contexts.memory.empty()) return;  // and CUDA may never have been started
  const std::optional<uint64_t> id = currentContext();
  const auto found = id ? contexts.memory.find(*id) : contexts.memory.end();
  if (found == contexts.memory.end() || found->second.pool == nullptr) return;
  const RelaxedCaptureMode relaxed;
  cudaMemPoolTrimTo(found->second.pool, 0);
}

}  // namespace switchblas
