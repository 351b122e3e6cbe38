// What tests that go through many kernels share: which kernels to take, and a guard that names the
// kernel when the GPU crashes or hangs. tools/check-kernels reads the lines that this prints.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/device_info.hpp"

namespace switchblas::test {

// The catalogue's kernels that match a comma-separated list of globs in SWITCHBLAS_TEST_KERNELS, or
// all of them.
std::vector<int> selectedKernels();

// Those of them that `device` can run.
std::vector<int> selectedKernels(const DeviceInfo& device);

// Those of these that serve an ordinary, real GEMM by themselves: no groups, block scales or FP8
// output.
std::vector<int> plainKernels(const DeviceInfo& device);

// Runs `attempt`, which waits for the GPU and returns what went wrong, if anything. A failure
// prints a line that starts with FAIL and `label`. After CRASH (an error that spoils the CUDA
// context) or HANG (3 seconds, or SWITCHBLAS_TEST_SECONDS) the process ends at once.
bool passes(const std::string& label, const std::function<std::string()>& attempt);

}  // namespace switchblas::test
