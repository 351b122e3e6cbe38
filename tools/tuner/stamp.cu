// The clock that GpuStopwatch reads between bursts. It is finer and cheaper than an event.
#include "tools/harness/clock.cuh"
#include "tools/tuner/gpu_stopwatch.hpp"

namespace switchblas::tuner {
namespace {

__global__ void stamp(int64_t* nanoseconds) { *nanoseconds = harness::nanosecondsNow(); }

}  // namespace

void stampTime(const harness::Gpu& gpu, int64_t* nanoseconds) {
  void* parameter = &nanoseconds;
  harness::check(
      cudaLaunchKernel(reinterpret_cast<const void*>(stamp), 1, 1, &parameter, 0, gpu.stream()),
      "reading the GPU's clock");
}

}  // namespace switchblas::tuner
