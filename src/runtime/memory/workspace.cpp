#include "runtime/memory/workspace.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <mutex>

#include "core/scratch_layout.hpp"

namespace switchblas {
namespace {

// Each handle has one possible slot, and evicts whichever handle had it. Threads must take turns
// on a handle that has a workspace, so a slot's lock is not contended.
struct alignas(64) Slot {
  std::atomic<cublasHandle_t> handle = nullptr;
  std::mutex mutex;
  cudaStream_t stream = nullptr;
  Workspace workspace;
};

constexpr int kSlotBits = 10;
constinit std::array<Slot, 1 << kSlotBits> slots;

Slot& slotOf(cublasHandle_t handle) {
  return slots[(reinterpret_cast<uintptr_t>(handle) * 0x9E3779B97F4A7C15) >> (64 - kSlotBits)];
}

}  // namespace

Workspace usableWorkspace(void* data, size_t bytes) {
  const bool aligned = reinterpret_cast<uintptr_t>(data) % kScratchAlignment == 0;
  if (data == nullptr || bytes == 0 || !aligned) return {};
  return {data, static_cast<int64_t>(std::min<size_t>(bytes, kDefaultScratchLimit))};
}

void noteWorkspace(cublasHandle_t handle, cudaStream_t stream, Workspace workspace) {
  Slot& slot = slotOf(handle);
  const std::lock_guard lock(slot.mutex);
  slot.handle.store(handle, std::memory_order_relaxed);
  slot.stream = stream;
  slot.workspace = workspace;
}

void forgetWorkspace(cublasHandle_t handle) {
  slotOf(handle).handle.compare_exchange_strong(handle, nullptr);
}

Workspace workspaceOf(cublasHandle_t handle, cudaStream_t stream) {
  Slot& slot = slotOf(handle);
  if (slot.handle != handle) return {};
  const std::lock_guard lock(slot.mutex);
  return slot.handle == handle && slot.stream == stream ? slot.workspace : Workspace{};
}

}  // namespace switchblas
