#include <thread>

#include "tests/api/occupier.hpp"

namespace switchblas::test {
namespace {

__device__ int64_t nanosecondsNow() {
  int64_t now = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

__global__ void idle(int64_t nanoseconds) {
  const int64_t start = nanosecondsNow();
  while (nanosecondsNow() - start < nanoseconds) __nanosleep(1000);
}

// In the host's memory.
struct Signals {
  int started;
  int released;
};

__global__ void idleUntilReleased(volatile Signals* signals) {
  signals->started = 1;
  while (signals->released == 0) __nanosleep(1000);
}

// A block that takes all the shared memory of its SM leaves room for no other.
template <class Argument>
void launchOnWholeSms(void (*kernel)(Argument), Argument argument, int sms,
                      const harness::Gpu& gpu) {
  const int bytes = gpu.device().sharedBytesPerSm - kReservedSharedBytes;
  harness::check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes),
                 "asking for shared memory");
  kernel<<<sms, 32, bytes, gpu.stream()>>>(argument);
  harness::check(cudaGetLastError(), "occupying SMs");
}

}  // namespace

void occupy(const harness::Gpu& gpu, int sms, std::chrono::nanoseconds duration) {
  launchOnWholeSms(idle, duration.count(), sms, gpu);
  std::this_thread::sleep_for(duration / 20);
}

void whileOccupied(int sms, const std::function<void()>& work) {
  const harness::Gpu gpu;
  Signals* memory = nullptr;
  harness::check(cudaMallocHost(&memory, sizeof(Signals)), "allocating signals");
  *memory = {};
  const auto release = [memory](volatile Signals* signals) {
    signals->released = 1;
    cudaDeviceSynchronize();
    cudaFreeHost(memory);
  };
  const std::unique_ptr<volatile Signals, decltype(release)> signals(memory, release);
  launchOnWholeSms(idleUntilReleased, signals.get(), sms, gpu);
  while (signals->started == 0) std::this_thread::yield();
  work();
}

}  // namespace switchblas::test
