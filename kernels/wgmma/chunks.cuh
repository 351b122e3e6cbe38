// Between a consumer's registers and D: two buffers in shared memory, which take chunks of 64 rows
// in turn. All its threads write one chunk, while TMA or the threads themselves read the other.
#pragma once

#include "kernels/ptx/registers.cuh"
#include "kernels/ptx/tma.cuh"
#include "kernels/wgmma/shared.cuh"

namespace switchblas::wgmma {

template <Config kConfig>
class Chunks {
 public:
  static constexpr int kWideColumns = kConfig.chunkColumns(4);

  __device__ Chunks(Shared<kConfig>& shared, int consumer) : shared_(shared), consumer_(consumer) {}

  __device__ Shared<kConfig>& shared() const { return shared_; }
  __device__ int consumer() const { return consumer_; }

  // Within the consumer. Thread 0 starts all of its TMA stores, so only it can wait for them.
  __device__ unsigned thread() const { return thread_; }
  __device__ AccumulatorLayout layout() const { return {thread_}; }

  // Keeps the addresses that follow from thread() from being worked out any earlier.
  __device__ void pinThread() { ptx::pinRegisters(thread_); }

  // The buffer to write next.
  __device__ char* buffer() { return shared_.chunks[consumer_][bufferIndex_]; }

  // No thread passes while a TMA store still reads either buffer or, with kLeft = 1, buffer().
  template <int kLeft>
  __device__ void awaitStores() const {
    if (thread() == 0) ptx::awaitStoreReads<kLeft>();
    meet();
  }

  // Shared memory must outlive the stores that read it.
  __device__ void finishStores() const {
    if (thread() == 0) ptx::awaitStoreReads();
  }

  // Ends the writing of a chunk, and returns it. Past this, every thread's part of it is there, and
  // no thread still reads the other buffer.
  __device__ char* seal() {
    char* const chunk = buffer();
    bufferIndex_ ^= 1;
    meet();
    return chunk;
  }

  // Whether `holds` is true in any thread of the consumer.
  __device__ bool any(bool holds) const {
    return ptx::anyAtNamed(kFirstChunkBarrier + consumer_, kGroupThreads, holds);
  }

  // Writes `valueAt(i)` for each of this thread's accumulators in one chunk of 4-byte elements.
  template <class ValueAt>
  __device__ void writeWide(int firstColumn, ValueAt valueAt) {
#pragma unroll
    for (int i = 0; i < kWideColumns / 2; ++i) {
      if (firstColumn + 2 * i >= kConfig.n) break;
      // Whole periods of the swizzle are added apart, so that they become constant offsets.
      const unsigned offset =
          tma::offsetInStrips(layout().row(i), layout().column(i % 4), kWideColumns);
      *reinterpret_cast<Accumulator<kConfig.input>*>(
          buffer() + offset + AccumulatorLayout::pairOffset(i) * kLineBytes) =
          valueAt(firstColumn / 2 + i);
    }
  }

 private:
  __device__ void meet() const { ptx::syncNamed(kFirstChunkBarrier + consumer_, kGroupThreads); }

  Shared<kConfig>& shared_;
  int consumer_;
  unsigned thread_ = threadIdx.x % kGroupThreads;
  int bufferIndex_ = 0;
};

}  // namespace switchblas::wgmma
