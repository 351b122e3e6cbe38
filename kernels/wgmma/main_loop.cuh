// A consumer's loop over k, in four forms: operands straight from shared memory; FP8 with promoted
// accumulators; TF32 with A in registers; and FP32 as six bf16 products.
#pragma once

#include "kernels/ptx/wgmma.cuh"
#include "kernels/wgmma/block_scales.cuh"
#include "kernels/wgmma/split_step.cuh"

namespace switchblas::wgmma {

// One thread's share of a consumer's blocks of 64 rows.
template <Config kConfig>
using Accumulators = Accumulator<kConfig.input>[kConfig.blocksPerConsumer()][kConfig.n / 2];

// Two consumers use the tensor cores in turn, so that one prepares while the other multiplies.
struct Turns {
  int consumer;

  __device__ void await() const { ptx::syncNamed(kFirstTurnBarrier + consumer, 2 * kGroupThreads); }
  __device__ void pass() const {
    ptx::arriveNamed(kFirstTurnBarrier + 1 - consumer, 2 * kGroupThreads);
  }
};

template <Config kConfig>
class MainLoop {
 public:
  // Loops that wait for every step's result take turns by the step; ping-pong ones by the tile.
  static constexpr bool kStepsInTurns = (kConfig.loadsAToRegisters() || kConfig.promotesFp8()) &&
                                        kConfig.consumers == 2 && kConfig.n >= 64;

  __device__ MainLoop(Shared<kConfig>& shared, int consumer)
      : shared_(shared),
        turns_{consumer},
        firstRow_(kConfig.pingPong ? 0 : consumer * kBlocks * kBlockRows) {}

  __device__ int firstRow() const { return firstRow_; }

  // Passes over the stages of the other consumer's tile.
  __device__ void skip(int steps) { loaded_.skip(steps); }

  // `issued` is called once the last instruction has been started. Where both operands come
  // straight from shared memory, `acc` may be narrower than the tile.
  template <class Acc, int kCount, class Issued>
  __device__ void run(Acc (&acc)[kConfig.blocksPerConsumer()][kCount], int steps, Issued issued) {
    __builtin_assume(steps > 0);
    if constexpr (kConfig.splits()) {
      runSplit(acc, steps);
    } else if constexpr (kConfig.promotesFp8()) {
      runPromoted(acc, steps);
    } else if constexpr (kConfig.loadsAToRegisters()) {
      runFromRegisters(acc, steps);
    } else {
      runFromShared(acc, steps, issued);
    }
  }

  // Tensor cores keep only about 13 bits of an FP8 sum, so each step's joins the rest by FP32 adds.
  // Only block scales need `scalesOfAAreVector`.
  __device__ void runPromoted(Accumulators<kConfig>& acc, int steps,
                              bool scalesOfAAreVector = false) {
#pragma unroll
    for (int i = 0; i < kBlocks * kConfig.n / 2; ++i) acc[i % kBlocks][i / kBlocks] = 0;
#pragma unroll 1
    for (int step = 0; step < steps; ++step) {
      const Place place = take();
      const uint64_t a = descriptorOfA(place);
      const uint64_t b = awaitB(place);
#pragma unroll
      for (int block = 0; block < kBlocks; ++block) {
        float stepAcc[kConfig.n / 2];
        runInTurn(stepAcc, [&] {
#pragma unroll
          for (int i = 0; i < kInstructionsPerStep; ++i) {
            Instruction::template run<ptx::KMajorForm<kConfig.input>>(
                stepAcc, ptx::advanceDescriptor(a, block * kBlockRows * kLineBytes + i * kStrideA),
                ptx::advanceDescriptor(b, i * kStrideB), i > 0);
          }
        });
        if constexpr (kConfig.scalesBlocks()) {
          addScaled<kConfig>(acc[block], stepAcc, shared_.scales(place.loaded.stage),
                             rowOfThread() + block * kBlockRows, scalesOfAAreVector);
          __syncwarp();
        }
        if (block == kBlocks - 1) release(place);
        if constexpr (!kConfig.scalesBlocks()) {
#pragma unroll
          for (int i = 0; i < kConfig.n / 2; ++i) acc[block][i] += stepAcc[i];
        }
        ptx::pinRegisters(acc[block]);
      }
    }
  }

 private:
  static constexpr int kBlocks = kConfig.blocksPerConsumer();
  using Instruction = ptx::Wgmma<kConfig.n>;

  // Where the next instruction along k starts, in a tile that wgmma reads.
  static constexpr int kStrideA = kConfig.a().kMajor ? 32 : 16 * kLineBytes;
  static constexpr int kStrideB = kConfig.b().kMajor || kConfig.convertsB() ? 32 : 16 * kLineBytes;

  struct Place {
    Cursor<kConfig.stages()> loaded;
    Cursor<kConfig.convertedStages()> converted;
  };

  __device__ Place take() {
    const Place place{loaded_, converted_};
    loaded_.next();
    converted_.next();
    shared_.loads.awaitFull(place.loaded);
    return place;
  }

  __device__ uint64_t descriptorOfA(Place place) const {
    return ptx::matrixDescriptor(ptx::sharedAddress(shared_.a(place.loaded.stage)) +
                                 firstRow_ * kLineBytes);
  }

  __device__ uint64_t awaitB(Place place) {
    if constexpr (kConfig.convertsB()) {
      shared_.conversions.awaitFull(place.converted);
      const uint32_t address = ptx::sharedAddress(shared_.converted(place.converted.stage));
      return kConfig.splits() ? ptx::unswizzledDescriptor(address) : ptx::matrixDescriptor(address);
    } else {
      return ptx::matrixDescriptor(ptx::sharedAddress(shared_.b(place.loaded.stage)),
                                   kConfig.b().kMajor ? 16 : kConfig.b().stripBytes());
    }
  }

  __device__ void release(Place place) {
    shared_.loads.release(place.loaded);
    if constexpr (kConfig.convertsB()) shared_.conversions.release(place.converted);
  }

  // The upper of the two rows of which this thread holds accumulators and fragments of A in its
  // first block.
  __device__ unsigned rowOfThread() const {
    return firstRow_ + threadIdx.x / kWarpSize % kGroupWarps * 16 + threadIdx.x % kWarpSize / 4;
  }

  // Runs one step's instructions to their end, in this consumer's turn.
  template <class Results, class Issue>
  __device__ void runInTurn(Results& results, Issue issue) {
    if constexpr (kStepsInTurns) turns_.await();
    ptx::pinRegisters(results);
    ptx::beginWgmmas();
    issue();
    ptx::commitWgmmas();
    if constexpr (kStepsInTurns) turns_.pass();
    ptx::awaitWgmmas<0>();
    ptx::pinRegisters(results);
    ptx::jitter();
  }

  template <class Acc, int kCount, class Issued>
  __device__ void runFromShared(Acc (&acc)[kBlocks][kCount], int steps, Issued issued) {
    using Form =
        std::conditional_t<sizeOf(kConfig.input) == 2,
                           ptx::AnyMajorForm<kConfig.input, kConfig.a().kMajor, kConfig.b().kMajor>,
                           ptx::KMajorForm<kConfig.input>>;
    Place previous;
#pragma unroll 1
    for (int step = 0; step < steps; ++step) {
      const Place place = take();
      const uint64_t b = awaitB(place);
      const uint64_t a = descriptorOfA(place);
      ptx::beginWgmmas();
#pragma unroll
      for (int i = 0; i < kInstructionsPerStep; ++i) {
#pragma unroll
        for (int block = 0; block < kBlocks; ++block) {
          ptx::Wgmma<2 * kCount>::template run<Form>(
              acc[block], ptx::advanceDescriptor(a, block * kBlockRows * kLineBytes + i * kStrideA),
              ptx::advanceDescriptor(b, i * kStrideB), i > 0 || step > 0);
        }
      }
      ptx::commitWgmmas();
      ptx::awaitWgmmas<1>();
      if (step > 0) release(previous);
      previous = place;
    }
    issued();
    ptx::awaitWgmmas<0>();
    ptx::pinRegisters(acc);
    release(previous);
  }

  __device__ void loadTf32Fragment(uint32_t (&fragment)[4], const char* a, unsigned row, int k) {
    // Odd lanes read their two columns in the other order, which avoids a bank conflict.
    const unsigned quad = threadIdx.x % 4;
    const bool swaps = quad % 2 != 0;
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      const auto at = [&](unsigned column) {
        return *reinterpret_cast<const uint32_t*>(
            a + k * kLineBytes + tma::floatOffset(kConfig.a(), row + 8 * half, column));
      };
      const uint32_t first = at(swaps ? quad + 4 : quad);
      const uint32_t second = at(swaps ? quad : quad + 4);
      fragment[half] = swaps ? second : first;
      fragment[2 + half] = swaps ? first : second;
    }
  }

  __device__ void runFromRegisters(Accumulators<kConfig>& acc, int steps) {
#pragma unroll 1
    for (int step = 0; step < steps; ++step) {
      const Place place = take();
      uint32_t a[kInstructionsPerStep][kBlocks][4];
      const auto forEachInstruction = [](auto visit) {
#pragma unroll
        for (int i = 0; i < kInstructionsPerStep * kBlocks; ++i) visit(i / kBlocks, i % kBlocks);
      };
      forEachInstruction([&](int i, int block) {
        loadTf32Fragment(a[i][block],
                         shared_.a(place.loaded.stage) + block * kBlockRows * kLineBytes,
                         rowOfThread(), 8 * i);
      });
      const uint64_t b = awaitB(place);
      ptx::pinRegisters(a);
      runInTurn(acc, [&] {
        forEachInstruction([&](int i, int block) {
          Instruction::template run<ptx::KMajorForm<DataType::f32>>(
              acc[block], a[i][block], ptx::advanceDescriptor(b, i * kStrideB), i > 0 || step > 0);
        });
      });
      release(place);
    }
  }

  // Tensor cores truncate as they add. So each step starts from zero, and joins the running
  // accumulators by ordinary rounded adds.
  __device__ void runSplit(Accumulators<kConfig>& acc, int steps) {
    static_assert(kBlocks == 1);
#pragma unroll
    for (float& value : acc[0]) value = 0;
#pragma unroll 1
    for (int step = 0; step < steps; ++step) {
      const Place place = take();
      const char* const a = shared_.a(place.loaded.stage);
      SplitA parts;
      const bool trippedA = splitA<kConfig>(parts, a, rowOfThread());
      const uint64_t b = awaitB(place);
      // Only the lane that will release the stage reads its flags.
      const auto& flags = reinterpret_cast<uint32_t&>(shared_.tripped[place.converted.stage]);
      const uint32_t trippedB = threadIdx.x % kWarpSize == 0 ? flags : 0;
      float stepAcc[kConfig.n / 2];
      parts.pin();
      runInTurn(stepAcc, [&] { multiplyParts<kConfig>(stepAcc, parts, b); });
      if (__any_sync(kFullWarp, trippedA || trippedB != 0)) {
        redoOnCudaCores<kConfig>(stepAcc, a, shared_.b(place.loaded.stage), rowOfThread());
      }
      // One lane releases the stage, so all must have read it.
      __syncwarp();
      release(place);
#pragma unroll
      for (int i = 0; i < kConfig.n / 2; ++i) acc[0][i] += stepAcc[i];
    }
  }

  Shared<kConfig>& shared_;
  Turns turns_;
  int firstRow_;
  Cursor<kConfig.stages()> loaded_;
  Cursor<kConfig.convertedStages()> converted_;
};

}  // namespace switchblas::wgmma
