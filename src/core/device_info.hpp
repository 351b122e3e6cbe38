// What choosing and launching need to know about a GPU. Read from the driver, or described by
// name so that choices can be explained on a machine without one.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace switchblas {

struct DeviceInfo {
  std::string name;
  int ordinal = -1;  // CUDA's device number; -1 for a described device
  int sm = 0;        // 90 for compute capability 9.0
  int smCount = 0;
  int sharedBytesPerSm = 0;
  int64_t l2Bytes = 0;
  double memoryBytesPerSecond = 0;  // the data sheet's peak: bus width times clock
  // A Hopper card on which the driver took the kernels that were compiled for sm_80. They have
  // neither clusters nor the wait that makes overlapped launches safe.
  bool runsSm80Code = false;

  // The architecture whose features the loaded kernels may use.
  int codeSm() const { return runsSm80Code ? 80 : sm; }
};

// What one SM reaches with portable instructions, in flops a cycle.
struct Rates {
  double f32 = 0;  // on CUDA cores
  double f64 = 0;
  double tensorF64 = 0;
  double tensor16Bit = 0;
};

Rates ratesOf(const DeviceInfo& device);

// The driver keeps this much of an SM's shared memory for each resident block.
constexpr int kReservedSharedBytes = 1024;

std::optional<DeviceInfo> describedDevice(std::string_view name);
std::vector<std::string> describedDeviceNames();

}  // namespace switchblas
