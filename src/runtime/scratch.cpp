#include "runtime/scratch.hpp"

#include <cuda.h>

#include <map>
#include <mutex>

#include "core/problem.hpp"
#include "runtime/graph_buffers.hpp"
#include "runtime/immortal.hpp"

namespace switchblas {
namespace {

// Allocating is an error while any thread captures in global mode, unless this thread is relaxed.
class RelaxedCaptureMode {
 public:
  RelaxedCaptureMode() { cudaThreadExchangeStreamCaptureMode(&mode_); }
  RelaxedCaptureMode(const RelaxedCaptureMode&) = delete;
  RelaxedCaptureMode& operator=(const RelaxedCaptureMode&) = delete;
  ~RelaxedCaptureMode() { cudaThreadExchangeStreamCaptureMode(&mode_); }

 private:
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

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

decltype(&cuCtxGetId) findContextIdGetter() {
  constexpr unsigned kFirstVersion = 12000;
  void* function = nullptr;
  cudaGetDriverEntryPointByVersion("cuCtxGetId", &function, kFirstVersion, cudaEnableDefault);
  return reinterpret_cast<decltype(&cuCtxGetId)>(function);
}

// Kept by context, not by device, so that nothing from before a cudaDeviceReset is used again.
ContextMemory* memoryOfCurrentContext(const DeviceInfo& device) {
  static const auto getContextId = findContextIdGetter();
  unsigned long long id = 0;
  if (getContextId == nullptr || getContextId(nullptr, &id) != CUDA_SUCCESS) return nullptr;

  struct Contexts {
    std::mutex mutex;
    std::map<unsigned long long, ContextMemory> memory;
  };
  Contexts& contexts = immortal<Contexts>();
  const std::lock_guard lock(contexts.mutex);
  return &contexts.memory.try_emplace(id, device).first->second;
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

}  // namespace switchblas
