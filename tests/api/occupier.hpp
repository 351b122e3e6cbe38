// Stands in for a collective of NCCL's: a kernel that keeps whole SMs to itself for a while.
#pragma once

#include <chrono>

#include "tools/harness/gpu.hpp"

namespace switchblas::test {

// Returns once the kernel is running on the GPU's stream.
void occupy(const harness::Gpu& gpu, int sms, std::chrono::nanoseconds duration);

}  // namespace switchblas::test
