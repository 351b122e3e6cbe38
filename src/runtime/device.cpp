#include "runtime/device.hpp"

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <array>
#include <atomic>
#include <memory>

namespace switchblas {
namespace {

constexpr int kMaxDevices = 64;
constinit std::array<std::atomic<const DeviceInfo*>, kMaxDevices> devices{};

std::unique_ptr<const DeviceInfo> readDevice(int ordinal) {
  cudaDeviceProp properties{};
  if (cudaGetDeviceProperties(&properties, ordinal) != cudaSuccess) return nullptr;
  int kilohertz = 0;
  if (cudaDeviceGetAttribute(&kilohertz, cudaDevAttrMemoryClockRate, ordinal) != cudaSuccess) {
    return nullptr;
  }
  constexpr double kTransfersPerClock = 2;
  const double bytesPerClock = kTransfersPerClock * properties.memoryBusWidth / 8;
  return std::make_unique<const DeviceInfo>(
      DeviceInfo{.name = properties.name,
                 .ordinal = ordinal,
                 .sm = properties.major * 10 + properties.minor,
                 .smCount = properties.multiProcessorCount,
                 .sharedBytesPerSm = static_cast<int>(properties.sharedMemPerMultiprocessor),
                 .l2Bytes = properties.l2CacheSize,
                 .memoryBytesPerSecond = bytesPerClock * kilohertz * 1e3});
}

decltype(&cuCtxGetId) findContextIdGetter() {
  constexpr unsigned kFirstVersion = 12000;
  void* function = nullptr;
  cudaGetDriverEntryPointByVersion("cuCtxGetId", &function, kFirstVersion, cudaEnableDefault);
  return reinterpret_cast<decltype(&cuCtxGetId)>(function);
}

}  // namespace

const DeviceInfo* currentDevice() {
  int ordinal = 0;
  if (cudaGetDevice(&ordinal) != cudaSuccess || ordinal >= kMaxDevices) return nullptr;
  auto& slot = devices[static_cast<size_t>(ordinal)];
  const DeviceInfo* known = slot.load(std::memory_order_acquire);
  if (known != nullptr) return known;
  auto fresh = readDevice(ordinal);
  return slot.compare_exchange_strong(known, fresh.get()) ? fresh.release() : known;
}

std::optional<uint64_t> currentContext() {
  static const auto getContextId = findContextIdGetter();
  unsigned long long id = 0;
  if (getContextId == nullptr || getContextId(nullptr, &id) != CUDA_SUCCESS) return std::nullopt;
  return id;
}

void ensureContext(const DeviceInfo& device) {
  if (!currentContext()) cudaSetDevice(device.ordinal);
}

}  // namespace switchblas
