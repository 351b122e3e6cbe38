// Stands in for a collective of NCCL's: a kernel that keeps whole SMs to itself for a while.
#pragma once

#include <chrono>

#include "tools/harness/gpu.hpp"

namespace switchblas::test {

// Returns once the kernel has had time to start on the GPU's stream.
void occupy(const harness::Gpu& gpu, int sms, std::chrono::nanoseconds duration);

// Holds the SMs from before `work` starts until it has returned, however long that takes.
void whileOccupied(int sms, const std::function<void()>& work);

}  // namespace switchblas::test
