// A consumer's end of the rings. At each step of k a main loop takes the next stage, points wgmma
// at the operands in it, and releases it. A, B and rows are the instruction's here, which a swapped
// kernel takes from the product's B, A and columns.
#pragma once

#include "kernels/ptx/wgmma.cuh"
#include "kernels/wgmma/shared.cuh"
#include "kernels/wgmma/turns.cuh"

namespace switchblas::wgmma {

struct DoNothing {
  __device__ void operator()() const {}
};

template <Config kConfig>
class StageReader {
 public:
  // Of one step, in both rings.
  struct Place {
    Cursor<kConfig.stages()> loaded;
    Cursor<kConfig.convertedStages()> converted;
  };

  __device__ StageReader(Shared<kConfig>& shared, int consumer)
      : shared_(shared),
        turns_{consumer},
        firstRow_(kConfig.pingPong ? 0 : consumer * kConfig.blocksPerConsumer() * kBlockRows) {}

  __device__ Shared<kConfig>& shared() const { return shared_; }

  // Of this consumer's share of the tile.
  __device__ int firstRow() const { return firstRow_; }

  // AccumulatorLayout::firstRow() in this thread's first block, counted from the top of the tile.
  __device__ unsigned upperRow() const {
    return firstRow_ + threadIdx.x / kWarpSize % kGroupWarps * 16 + threadIdx.x % kWarpSize / 4;
  }

  // Waits until the next stage has landed.
  __device__ Place take() {
    const Place place{loaded_, converted_};
    loaded_.next();
    converted_.next();
    shared_.loads.awaitFull(place.loaded);
    return place;
  }

  // Waits until the next `count` stages have landed, and leaves them to take().
  __device__ void awaitNext(int count) {
    auto place = loaded_;
#pragma unroll 1
    for (int i = 0; i < count; ++i, place.next()) shared_.loads.awaitFull(place);
  }

  __device__ void markUniform() { loaded_.markUniform(); }

  // Passes over the stages of the other consumer's tile.
  __device__ void skip(int steps) { loaded_.skip(steps); }

  __device__ uint64_t descriptorOfA(Place place) const {
    const uint32_t tile = ptx::sharedAddress(kConfig.swapped ? shared_.b(0) : shared_.a(0));
    return inStage(ptx::matrixDescriptor(tile + firstRow_ * kLineBytes), place);
  }

  // B's descriptor, once the converter, if there is one, has written it.
  __device__ uint64_t awaitB(Place place) {
    if constexpr (kConfig.convertsB()) {
      shared_.conversions.awaitFull(place.converted);
      const uint32_t address = ptx::sharedAddress(shared_.converted(place.converted.stage));
      return kConfig.splits() ? ptx::unswizzledDescriptor(address) : ptx::matrixDescriptor(address);
    } else if constexpr (kConfig.swapped) {
      return inStage(ptx::matrixDescriptor(ptx::sharedAddress(shared_.a(0))), place);
    } else {
      constexpr int kStripBytes = kConfig.b().kMajor ? 16 : kConfig.b().stripBytes();
      return inStage(ptx::matrixDescriptor(ptx::sharedAddress(shared_.b(0)), kStripBytes), place);
    }
  }

  // Runs the instructions that `issue` starts on `acc` to their end, in this consumer's turn if
  // steps take turns. `meanwhile` is called while they run.
  template <class Acc, class Issue, class Meanwhile = DoNothing>
  __device__ void runInTurn(Acc& acc, Issue issue, Meanwhile meanwhile = {}) {
    if constexpr (kConfig.stepsInTurns()) turns_.await();
    ptx::pinRegisters(acc);
    ptx::beginWgmmas();
    issue();
    ptx::commitWgmmas();
    if constexpr (kConfig.stepsInTurns()) turns_.pass();
    meanwhile();
    ptx::awaitWgmmas<0>();
    ptx::pinRegisters(acc);
    ptx::jitter();
  }

  // Lets the stage be overwritten. The warp's loads and wgmmas must have finished reading it.
  __device__ void release(Place place) {
    shared_.loads.release(place.loaded);
    if constexpr (kConfig.convertsB()) shared_.conversions.release(place.converted);
  }

 private:
  // From the first stage's descriptor, so that a step waits for one instruction and not for four.
  __device__ static uint64_t inStage(uint64_t descriptor, Place place) {
    return ptx::strideDescriptor<kConfig.stageBytes()>(descriptor, place.loaded.stage);
  }

  Shared<kConfig>& shared_;
  Turns turns_;
  int firstRow_;
  Cursor<kConfig.stages()> loaded_;
  Cursor<kConfig.convertedStages()> converted_;
};

// An instruction takes 32 bytes of k: a part of each line, or else 16 whole lines.
constexpr int sliceBytes(bool kMajor) { return kMajor ? 32 : 16 * kLineBytes; }

// These move a step's descriptors to its instruction `i` and, for A, to a block of 64 rows.
template <Config kConfig>
__device__ uint64_t sliceOfA(uint64_t a, int block, int i) {
  constexpr int kStride = sliceBytes(kConfig.a().kMajor);
  return ptx::advanceDescriptor(a, block * kBlockRows * kLineBytes + i * kStride);
}

template <Config kConfig>
__device__ uint64_t sliceOfB(uint64_t b, int i) {
  constexpr int kStride = sliceBytes(kConfig.b().kMajor || kConfig.convertsB());
  return ptx::advanceDescriptor(b, i * kStride);
}

}  // namespace switchblas::wgmma
