#include "runtime/memory/workspace.hpp"

#include <algorithm>
#include <array>
#include <mutex>
#include <thread>
#include <unordered_map>
#include <vector>

#include "core/scratch_layout.hpp"
#include "kernels/parts/capture.hpp"
#include "runtime/immortal.hpp"

namespace switchblas {
namespace {

struct Note {
  cublasHandle_t handle = nullptr;
  cudaStream_t stream = nullptr;
  Workspace workspace;
};

// Handles are spread over many slots, so that threads seldom meet at a lock.
struct alignas(64) Slot {
  std::mutex mutex;
  std::vector<Note> notes;
};

Slot& slotOf(cublasHandle_t handle) {
  constexpr int kSlotBits = 8;
  auto& slots = immortal<std::array<Slot, 1 << kSlotBits>>();
  return slots[(reinterpret_cast<uintptr_t>(handle) * 0x9E3779B97F4A7C15) >> (64 - kSlotBits)];
}

struct Owner {
  unsigned long long stream = 0;
  std::thread::id thread;  // none once the workspace has turned out to be shared

  bool operator==(const Owner&) const = default;
};

struct Owners {
  static constexpr size_t kMost = 4096;  // further workspaces go unused

  std::mutex mutex;
  std::unordered_map<const void*, Owner> byAddress;
};

Note noteOn(cublasHandle_t handle) {
  Slot& slot = slotOf(handle);
  const std::lock_guard lock(slot.mutex);
  const auto note = std::ranges::find(slot.notes, handle, &Note::handle);
  return note == slot.notes.end() ? Note{} : *note;
}

// An empty claimant marks the workspace as shared.
bool claim(Workspace workspace, Owner claimant) {
  Owners& owners = immortal<Owners>();
  const std::lock_guard lock(owners.mutex);
  if (owners.byAddress.size() == Owners::kMost && !owners.byAddress.contains(workspace.data)) {
    return false;
  }
  Owner& owner = owners.byAddress.try_emplace(workspace.data, claimant).first->second;
  if (owner != claimant) owner = {};
  return owner != Owner{};
}

}  // namespace

bool claimWorkspace(Workspace workspace, cudaStream_t stream) {
  Owner claimant{.thread = std::this_thread::get_id()};
  return workspace.bytes > 0 && cudaStreamGetId(stream, &claimant.stream) == cudaSuccess &&
         claim(workspace, claimant);
}

void leaveToCublas(Workspace workspace, cudaStream_t stream) {
  if (workspace.bytes == 0) return;
  capturePointOf(stream) ? claim(workspace, {}) : claimWorkspace(workspace, stream);
}

void leaveToCublas(cublasHandle_t handle) {
  const Note note = noteOn(handle);
  leaveToCublas(note.workspace, note.stream);
}

Workspace usableWorkspace(void* data, size_t bytes) {
  const bool aligned = reinterpret_cast<uintptr_t>(data) % kScratchAlignment == 0;
  if (data == nullptr || bytes == 0 || !aligned) return {};
  return {data, static_cast<int64_t>(std::min<size_t>(bytes, kDefaultScratchLimit))};
}

void noteWorkspace(cublasHandle_t handle, cudaStream_t stream, Workspace workspace) {
  Slot& slot = slotOf(handle);
  const std::lock_guard lock(slot.mutex);
  std::erase_if(slot.notes, [handle](const Note& note) { return note.handle == handle; });
  if (workspace.bytes > 0) slot.notes.push_back({handle, stream, workspace});
}

void forgetWorkspace(cublasHandle_t handle) { noteWorkspace(handle, nullptr, {}); }

Workspace workspaceOf(cublasHandle_t handle, cudaStream_t stream) {
  const Note note = noteOn(handle);
  Workspace workspace = note.stream == stream ? note.workspace : Workspace{};
  workspace.handle = handle;
  return workspace;
}

}  // namespace switchblas
