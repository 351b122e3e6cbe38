#include "runtime/memory/kept_buffers.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <mutex>
#include <utility>

#include "runtime/immortal.hpp"

namespace switchblas {
namespace {

struct Buffer {
  cublasHandle_t handle = nullptr;
  unsigned long long stream = 0;  // its id, which is never used again
  void* data = nullptr;
  int64_t bytes = 0;
  bool isLent = false;
};

struct Kept {
  std::mutex mutex;
  std::array<Buffer, 16> buffers;
};

}  // namespace

void* borrowKeptBuffer(int64_t bytes, cublasHandle_t handle, cudaStream_t stream,
                       cudaMemPool_t pool) {
  unsigned long long id = 0;
  if (handle == nullptr || bytes > kLargestKeptBuffer ||
      cudaStreamGetId(stream, &id) != cudaSuccess)
    return nullptr;
  auto& [mutex, buffers] = immortal<Kept>();
  const std::lock_guard lock(mutex);
  auto* buffer = std::ranges::find_if(
      buffers, [&](const Buffer& each) { return each.handle == handle && each.stream == id; });
  if (buffer == buffers.end()) buffer = std::ranges::find(buffers, nullptr, &Buffer::data);
  if (buffer == buffers.end() || buffer->isLent) return nullptr;
  if (buffer->bytes < bytes) {
    if (buffer->data != nullptr) cudaFreeAsync(std::exchange(*buffer, {}).data, stream);
    const size_t size = std::bit_ceil(static_cast<size_t>(bytes));
    void* data = nullptr;
    if (cudaMallocFromPoolAsync(&data, size, pool, stream) != cudaSuccess) return nullptr;
    *buffer = {handle, id, data, static_cast<int64_t>(size)};
  }
  buffer->isLent = true;
  return buffer->data;
}

void returnKeptBuffer(const void* data) {
  auto& [mutex, buffers] = immortal<Kept>();
  const std::lock_guard lock(mutex);
  std::ranges::find(buffers, data, &Buffer::data)->isLent = false;
}

std::vector<void*> takeKeptBuffersOf(cublasHandle_t handle) {
  auto& [mutex, buffers] = immortal<Kept>();
  const std::lock_guard lock(mutex);
  std::vector<void*> taken;
  for (Buffer& buffer : buffers) {
    const bool isIdle = buffer.data != nullptr && !buffer.isLent;
    if (isIdle && buffer.handle == handle) taken.push_back(std::exchange(buffer, {}).data);
  }
  return taken;
}

}  // namespace switchblas
