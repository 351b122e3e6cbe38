#include "runtime/memory/graph_buffers.hpp"

#include <algorithm>
#include <bit>
#include <unordered_set>
#include <vector>

namespace switchblas {
namespace {

// Runs `use` on an empty stream, and waits for that alone. cudaMalloc and cudaFree would wait for
// the program's kernels too.
template <class Use>
bool onStreamApart(Use use) {
  cudaStream_t stream = nullptr;
  if (cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) != cudaSuccess) return false;
  const bool succeeded = use(stream) && cudaStreamSynchronize(stream) == cudaSuccess;
  cudaStreamDestroy(stream);
  return succeeded;
}

std::vector<cudaGraphNode_t> dependenciesOf(cudaGraphNode_t node) {
  size_t count = 0;
  if (cudaGraphNodeGetDependencies(node, nullptr, nullptr, &count) != cudaSuccess || count == 0) {
    return {};
  }
  std::vector<cudaGraphNode_t> nodes(count);
  std::vector<cudaGraphEdgeData> edges(count);
  if (cudaGraphNodeGetDependencies(node, nodes.data(), edges.data(), &count) != cudaSuccess) {
    return {};
  }
  return nodes;
}

// Has `graph` call `letGo` once CUDA is done with it and with all its launches, or at once if it
// cannot. That may be on a thread of the driver's, where CUDA calls are forbidden.
bool attach(cudaGraph_t graph, cudaHostFn_t letGo, void* argument) {
  cudaUserObject_t object = nullptr;
  if (cudaUserObjectCreate(&object, argument, letGo, 1, cudaUserObjectNoDestructorSync) !=
      cudaSuccess) {
    letGo(argument);
    return false;
  }
  if (cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove) == cudaSuccess) {
    return true;
  }
  cudaUserObjectRelease(object);
  return false;
}

}  // namespace

void* GraphBuffers::lend(int64_t bytes, const CapturePoint& point) {
  const std::lock_guard lock(mutex_);
  Buffer* buffer = findFinished(bytes, point);
  if (buffer == nullptr) buffer = allocate(bytes, point);
  if (buffer == nullptr) return nullptr;
  buffer->isLent = true;
  return buffer->data;
}

void GraphBuffers::takeBack(const void* data, cudaStream_t stream) {
  const std::optional<CapturePoint> point = capturePointOf(stream);
  const std::lock_guard lock(mutex_);
  const auto buffer = std::ranges::find(buffers_, data, &Buffer::data);
  if (!point || buffer == buffers_.end()) return;
  // A launch leaves the stream behind one node. Otherwise there was none, and nothing has changed.
  if (point->lastNodes.size() == 1) buffer->lastUser = point->lastNodes.front();
  buffer->isLent = false;
}

size_t GraphBuffers::freeReleased() {
  const std::lock_guard lock(mutex_);
  if (hasReleased_.exchange(false)) {
    onStreamApart([this](cudaStream_t stream) {
      buffers_.remove_if([stream](const Buffer& buffer) {
        return !buffer.isHeld && cudaFreeAsync(buffer.data, stream) == cudaSuccess;
      });
      return true;
    });
    cudaMemPoolTrimTo(pool_, 0);
  }
  return buffers_.size();
}

// Walks back from `point` to the nearest node that was the last to use a buffer of this size.
GraphBuffers::Buffer* GraphBuffers::findFinished(int64_t bytes, const CapturePoint& point) {
  std::vector<Buffer*> fitting;
  for (Buffer& buffer : buffers_) {
    if (buffer.capture != point.id || buffer.isLent || buffer.bytes < bytes) continue;
    if (buffer.lastUser == nullptr) return &buffer;
    fitting.push_back(&buffer);
  }
  if (fitting.empty()) return nullptr;

  std::vector<cudaGraphNode_t> earlier(point.lastNodes.begin(), point.lastNodes.end());
  std::unordered_set<cudaGraphNode_t> seen;
  for (size_t next = 0; next < earlier.size(); ++next) {
    const auto found = std::ranges::find(fitting, earlier[next], &Buffer::lastUser);
    if (found != fitting.end()) return *found;
    for (cudaGraphNode_t node : dependenciesOf(earlier[next])) {
      if (seen.insert(node).second) earlier.push_back(node);
    }
  }
  return nullptr;
}

GraphBuffers::Buffer* GraphBuffers::allocate(int64_t bytes, const CapturePoint& point) {
  // Rounding up keeps a graph of growing calls from taking a buffer for each.
  const bool outgrows = std::ranges::any_of(buffers_, [&](const Buffer& other) {
    return other.capture == point.id && other.bytes < bytes;
  });
  const auto exact = static_cast<size_t>(bytes);
  const size_t size = outgrows ? std::bit_ceil(exact) : exact;
  void* data = nullptr;
  if (pool_ == nullptr || !onStreamApart([&](cudaStream_t stream) {
        return cudaMallocFromPoolAsync(&data, size, pool_, stream) == cudaSuccess;
      })) {
    return nullptr;
  }
  Buffer& buffer = buffers_.emplace_back();
  buffer.owner = this;
  buffer.data = data;
  buffer.bytes = static_cast<int64_t>(size);
  buffer.capture = point.id;
  const cudaHostFn_t letGo = [](void* address) {
    auto* const released = static_cast<Buffer*>(address);
    GraphBuffers* const owner = released->owner;
    released->isHeld = false;  // from here on another thread may erase it
    owner->hasReleased_ = true;
  };
  return attach(point.graph, letGo, &buffer) ? &buffer : nullptr;
}

}  // namespace switchblas
