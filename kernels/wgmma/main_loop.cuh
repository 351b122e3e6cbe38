// A consumer's loop over k, in four forms: operands straight from shared memory; FP8 with promoted
// sums; TF32 with A in registers; and FP32 as six bf16 products.
#pragma once

#include "kernels/ptx/wgmma.cuh"
#include "kernels/wgmma/converter.cuh"

namespace switchblas::wgmma {

// One thread's share of a consumer's blocks of 64 rows.
template <Config kConfig>
using Sums = Accumulator<kConfig.input>[kConfig.blocksPerConsumer()][kConfig.n / 2];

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
  // Loops that wait for every step's result take turns by the step; alternating ones by the tile.
  static constexpr bool kStepsInTurns = (kConfig.loadsAToRegisters() || kConfig.promotesFp8()) &&
                                        kConfig.consumers == 2 && kConfig.n >= 64;

  __device__ MainLoop(Shared<kConfig>& shared, int consumer)
      : shared_(shared),
        turns_{consumer},
        firstRow_(kConfig.alternating ? 0 : consumer * kBlocks * kBlockRows) {}

  __device__ int firstRow() const { return firstRow_; }

  // Passes over the stages of the other consumer's tile.
  __device__ void skip(int steps) { loaded_.skip(steps); }

  // `issued` is called once the last instruction has been started.
  template <class Issued>
  __device__ void run(Sums<kConfig>& sums, int steps, Issued issued) {
    __builtin_assume(steps > 0);
    if constexpr (kConfig.splits()) {
      runSplit(sums, steps);
    } else if constexpr (kConfig.promotesFp8()) {
      runPromoted(sums, steps);
    } else if constexpr (kConfig.loadsAToRegisters()) {
      runFromRegisters(sums, steps);
    } else {
      runFromShared(sums, steps, issued);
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
    return ptx::matrixDescriptor<kLineBytes>(ptx::sharedAddress(shared_.a(place.loaded.stage)) +
                                             firstRow_ * kLineBytes);
  }

  __device__ uint64_t awaitB(Place place) {
    if constexpr (kConfig.convertsB()) {
      shared_.conversions.awaitFull(place.converted);
      constexpr int kConvertedLineBytes = kConfig.splits() ? kLineBytes / 2 : kLineBytes;
      return ptx::matrixDescriptor<kConvertedLineBytes>(
          ptx::sharedAddress(shared_.converted(place.converted.stage)));
    } else {
      return ptx::matrixDescriptor<kLineBytes>(ptx::sharedAddress(shared_.b(place.loaded.stage)),
                                               kConfig.b().kMajor ? 16 : kConfig.b().stripBytes());
    }
  }

  __device__ void release(Place place) {
    shared_.loads.release(place.loaded);
    if constexpr (kConfig.convertsB()) shared_.conversions.release(place.converted);
  }

  // The upper of the two rows of which this thread holds sums and fragments of A.
  __device__ unsigned rowOfThread(int block) const {
    return firstRow_ + block * kBlockRows + threadIdx.x / kWarpSize % kGroupWarps * 16 +
           threadIdx.x % kWarpSize / 4;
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
  }

  template <class Issued>
  __device__ void runFromShared(Sums<kConfig>& sums, int steps, Issued issued) {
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
          Instruction::template run<Form>(
              sums[block],
              ptx::advanceDescriptor(a, block * kBlockRows * kLineBytes + i * kStrideA),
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
    ptx::pinRegisters(sums);
    release(previous);
  }

  // Tensor cores keep only about 13 bits of an FP8 sum, so each step's joins the rest by FP32 adds.
  __device__ void runPromoted(Sums<kConfig>& sums, int steps) {
#pragma unroll
    for (int i = 0; i < kBlocks * kConfig.n / 2; ++i) sums[i % kBlocks][i / kBlocks] = 0;
#pragma unroll 1
    for (int step = 0; step < steps; ++step) {
      const Place place = take();
      const uint64_t a = descriptorOfA(place);
      const uint64_t b = awaitB(place);
#pragma unroll
      for (int block = 0; block < kBlocks; ++block) {
        float stepSums[kConfig.n / 2];
        runInTurn(stepSums, [&] {
#pragma unroll
          for (int i = 0; i < kInstructionsPerStep; ++i) {
            Instruction::template run<ptx::KMajorForm<kConfig.input>>(
                stepSums, ptx::advanceDescriptor(a, block * kBlockRows * kLineBytes + i * kStrideA),
                ptx::advanceDescriptor(b, i * kStrideB), i > 0);
          }
        });
        if (block == kBlocks - 1) release(place);
#pragma unroll
        for (int i = 0; i < kConfig.n / 2; ++i) sums[block][i] += stepSums[i];
        ptx::pinRegisters(sums[block]);
      }
    }
  }

  __device__ void loadTf32Fragment(uint32_t (&fragment)[4], const char* a, unsigned row, int k) {
    // Odd lanes read their two columns in the other order, which avoids a bank conflict.
    const unsigned quad = threadIdx.x % 4;
    const bool swaps = quad % 2 != 0;
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      const auto at = [&](unsigned column) {
        return *reinterpret_cast<const uint32_t*>(a + k * kLineBytes +
                                                  floatOffset(kConfig.a(), row + 8 * half, column));
      };
      const uint32_t first = at(swaps ? quad + 4 : quad);
      const uint32_t second = at(swaps ? quad : quad + 4);
      fragment[half] = swaps ? second : first;
      fragment[2 + half] = swaps ? first : second;
    }
  }

  __device__ void runFromRegisters(Sums<kConfig>& sums, int steps) {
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
                         rowOfThread(0), 8 * i);
      });
      const uint64_t b = awaitB(place);
      ptx::pinRegisters(a);
      runInTurn(sums, [&] {
        forEachInstruction([&](int i, int block) {
          Instruction::template run<ptx::KMajorForm<DataType::f32>>(
              sums[block], a[i][block], ptx::advanceDescriptor(b, i * kStrideB), i > 0 || step > 0);
        });
      });
      release(place);
    }
  }

  // Fills fragments[part][half of the step]; returns whether this warp's guard tripped.
  __device__ bool splitA(uint32_t (&fragments)[kSplitParts][2][4], const char* a) {
    SplitGuard guard;
#pragma unroll
    for (int i = 0; i < 8; ++i) {
      const auto values = loadAlongK<kConfig.a(), 2>(a, rowOfThread(0) + i % 2 * 8,
                                                     i / 2 * 8 + threadIdx.x % 4 * 2);
      const SplitPair pair = splitPair(values.at[0], values.at[1], guard);
      fragments[0][i / 4][i % 4] = pair.hi;
      fragments[1][i / 4][i % 4] = pair.mid;
      fragments[2][i / 4][i % 4] = pair.lo;
    }
    return __any_sync(kFullWarp, guard.tripped());
  }

  // The step's sums by FMAs on the tiles as they were loaded: IEEE arithmetic for any value.
  __device__ void redoOnCudaCores(float (&sums)[kConfig.n / 2], unsigned stage) {
#pragma unroll
    for (float& sum : sums) sum = 0;
#pragma unroll 1
    for (unsigned k = 0; k < kConfig.k(); ++k) {
      const float upper = loadAlongK<kConfig.a(), 1>(shared_.a(stage), rowOfThread(0), k).at[0];
      const float lower = loadAlongK<kConfig.a(), 1>(shared_.a(stage), rowOfThread(0) + 8, k).at[0];
#pragma unroll
      for (int i = 0; i < kConfig.n / 4; ++i) {
        const char* strip = shared_.b(stage) + i / 8 * kStripOfRowsBytes;
        const unsigned column = i % 8 / 2 * 8 + threadIdx.x % 4 * 2 + i % 2;
        const float b = loadAlongK<kConfig.b(), 1>(strip, column, k).at[0];
        sums[i / 2 * 4 + i % 2] += upper * b;
        sums[i / 2 * 4 + i % 2 + 2] += lower * b;
      }
    }
  }

  // Tensor cores truncate as they add. So each step starts from zero, takes its small products
  // first, and joins the running sums by ordinary rounded adds.
  __device__ void runSplit(Sums<kConfig>& sums, int steps) {
    static_assert(kBlocks == 1);
    constexpr int kProducts = 6;
    constexpr int kPartOfA[kProducts] = {2, 0, 1, 1, 0, 0};
    constexpr int kPartOfB[kProducts] = {0, 2, 1, 0, 1, 0};
    constexpr int kPartBytes = kConfig.convertedBytes() / kSplitParts;
#pragma unroll
    for (float& sum : sums[0]) sum = 0;
#pragma unroll 1
    for (int step = 0; step < steps; ++step) {
      const Place place = take();
      uint32_t a[kSplitParts][2][4];
      const bool trippedA = splitA(a, shared_.a(place.loaded.stage));
      const uint64_t b = awaitB(place);
      const uint32_t trippedB = reinterpret_cast<uint32_t&>(shared_.tripped[place.converted.stage]);
      float stepSums[kConfig.n / 2];
      ptx::pinRegisters(a);
      runInTurn(stepSums, [&] {
#pragma unroll
        for (int i = 0; i < 2 * kProducts; ++i) {
          Instruction::template run<ptx::Bf16RegisterForm>(
              stepSums, a[kPartOfA[i / 2]][i % 2],
              ptx::advanceDescriptor(b, kPartOfB[i / 2] * kPartBytes + i % 2 * kStrideB), i > 0);
        }
      });
      if (trippedA || trippedB != 0) redoOnCudaCores(stepSums, place.loaded.stage);
      __syncwarp();
      release(place);
#pragma unroll
      for (int i = 0; i < kConfig.n / 2; ++i) sums[0][i] += stepSums[i];
    }
  }

  Shared<kConfig>& shared_;
  Turns turns_;
  int firstRow_;
  Cursor<kConfig.stages()> loaded_;
  Cursor<kConfig.convertedStages()> converted_;
};

}  // namespace switchblas::wgmma
