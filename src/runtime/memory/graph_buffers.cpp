#include "runtime/memory/graph_buffers.hpp"

#include <algorithm>
#include <bit>

namespace switchblas {
namespace {

constexpr uint64_t kSmallestBuffer = 1 << 20;

// Calls that were given one workspace must already take turns, whichever graphs they are in. So do
// the calls that one thread captures on one stream.
bool takeTurns(const Capture& one, const Capture& other) {
  if (one.workspace != other.workspace) return false;
  return one.workspace != nullptr ||
         (one.id == other.id && one.stream == other.stream && one.thread == other.thread);
}

// Counts `graph` among the holders until CUDA is done with it and with all its launches.
bool hold(std::atomic<int>& holders, cudaGraph_t graph) {
  // This runs on a thread of the driver's, where CUDA calls are forbidden.
  const cudaHostFn_t letGo = [](void* count) { --*static_cast<std::atomic<int>*>(count); };
  cudaUserObject_t object = nullptr;
  if (cudaUserObjectCreate(&object, &holders, letGo, 1, cudaUserObjectNoDestructorSync) !=
      cudaSuccess) {
    return false;
  }
  ++holders;
  if (cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove) == cudaSuccess) {
    return true;
  }
  cudaUserObjectRelease(object);
  return false;
}

}  // namespace

void* GraphBuffers::lend(int64_t bytes, const Capture& capture) {
  const std::lock_guard lock(mutex_);
  Buffer* buffer = find(bytes, capture);
  if (buffer == nullptr) buffer = allocate(bytes);
  if (buffer == nullptr) return nullptr;
  const bool isHeld = buffer->user.graph == capture.graph && buffer->user.id == capture.id;
  if (!isHeld && !hold(buffer->graphs, capture.graph)) return nullptr;
  buffer->user = capture;
  return buffer->data;
}

void GraphBuffers::trim() {
  const std::lock_guard lock(mutex_);
  freeIdleBeyond(kMaxIdleBytes);
}

void GraphBuffers::freeIdleBeyond(int64_t limit) {
  int64_t idleBytes = 0;
  buffers_.remove_if([&](const Buffer& buffer) {
    if (buffer.graphs > 0) return false;
    idleBytes += buffer.bytes;
    return idleBytes > limit && cudaFree(buffer.data) == cudaSuccess;
  });
}

// Sharing a buffer that is in use leaves the idle ones for graphs that cannot share.
GraphBuffers::Buffer* GraphBuffers::find(int64_t bytes, const Capture& capture) {
  Buffer* idle = nullptr;
  for (Buffer& buffer : buffers_) {
    if (buffer.bytes < bytes) continue;
    if (takeTurns(buffer.user, capture)) return &buffer;
    if (idle == nullptr && buffer.graphs == 0) idle = &buffer;
  }
  return idle;
}

// Sizes are powers of two, so that a graph of growing calls holds under twice its largest buffer.
GraphBuffers::Buffer* GraphBuffers::allocate(int64_t bytes) {
  const uint64_t size = std::bit_ceil(std::max(static_cast<uint64_t>(bytes), kSmallestBuffer));
  const auto rounded = static_cast<int64_t>(size);
  const auto hasRoom = [&] {
    int64_t total = rounded;
    for (const Buffer& buffer : buffers_) total += buffer.bytes;
    return total <= kMaxBytes;
  };
  if (!hasRoom()) freeIdleBeyond(0);
  void* data = nullptr;
  if (!hasRoom() || cudaMalloc(&data, size) != cudaSuccess) return nullptr;
  const auto larger =
      std::ranges::find_if(buffers_, [&](const Buffer& other) { return other.bytes > rounded; });
  Buffer& buffer = *buffers_.emplace(larger);
  buffer.data = data;
  buffer.bytes = rounded;
  return &buffer;
}

}  // namespace switchblas
