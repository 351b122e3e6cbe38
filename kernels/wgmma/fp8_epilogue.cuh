// The end of a tile in a kernel with an FP8 D: finishes the accumulators in registers, takes amax,
// scales and rounds them, and has the threads copy the bytes out of a chunk.
#pragma once

#include <cuda_fp8.h>

#include "kernels/tma/tensor_maps.hpp"
#include "kernels/wgmma/finish.cuh"

namespace switchblas::wgmma {

template <Config kConfig>
class Fp8Epilogue {
 public:
  // Reads device scalars, so the kernels before this one must have finished.
  __device__ Fp8Epilogue(const GemmArgs& args, const tma::TensorMaps&, Shared<kConfig>& shared,
                         int consumer, int firstRow)
      : args_(args), firstRow_(firstRow), chunks_(shared, consumer) {
    const Operands& operands = args.operands;
    if (chunks_.layout().lane() == 0) {
      notes() = {.scaleOfInputs = scaleAt(operands.scaleA, 0) * scaleAt(operands.scaleB, 0),
                 .scaleOfD = scaleAt({operands.fp8Output.scale}, 0),
                 .alpha = valueOf<float>(operands.alpha, operands.scalarType),
                 .readsC = valueOf<float>(operands.beta, operands.scalarType) != 0};
    }
    // The notes are there for every lane.
    __syncwarp();
  }

  // Lets C travel while the tile is multiplied.
  __device__ void prepare(const Work& work) {
    if (!notes().readsC) return;
    const ptx::Corner corner = cornerOf(work);
    withOutputOfBatch<kConfig.input>(args_, 0, [&](const auto& output) {
      prefetchC<kRows>(output, clip(args_.problem, corner.row, corner.column, kRows, kConfig.n),
                       {static_cast<int>(chunks_.thread()), kGroupThreads});
    });
  }

  // A call would put the accumulators on the stack.
  __device__ __forceinline__ void store(Accumulators<kConfig>& acc, const Work& work) {
    // Otherwise every address below is worked out before the main loop, and crowds it.
    chunks_.pinThread();
    const Operands& operands = args_.operands;
    const Fragment<kConfig> fragment{args_, acc, cornerOf(work), chunks_.layout()};
    const float scale = notes().scaleOfInputs;
    const float alpha = notes().alpha;
    fragment.forEach([&](float& value, int, int) { value = __fmul_rn(value, scale); });
    if (alpha != 1 || notes().readsC || operands.bias.data != nullptr ||
        operands.activation != Activation::none) {
      // With alpha = 0, NaN in A or B must not reach D.
      if (alpha == 0) fragment.forEach([](float& value, int, int) { value = 0; });
      finishInRegisters(fragment, chunks_, alpha, notes().readsC);
    }
    if (operands.fp8Output.amax != nullptr) noteAmax(fragment);
    operands.fp8Output.format == Fp8Format::e5m2 ? roundAndStore<__NV_E5M2>(fragment)
                                                 : roundAndStore<__NV_E4M3>(fragment);
  }

  // Atomics on one address queue up, so a consumer makes only this one.
  __device__ void finish() {
    float* const amax = args_.operands.fp8Output.amax;
    // The last chunk's barrier came after every warp's last note.
    if (amax == nullptr || chunks_.thread() != 0) return;
    unsigned largest = 0;
#pragma unroll
    for (const Fp8Notes& ofWarp : chunks_.shared().fp8Notes[chunks_.consumer()]) {
      largest = max(largest, ofWarp.amaxBits);
    }
    atomicMax(reinterpret_cast<unsigned*>(amax), largest);
  }

 private:
  using Walk = WorkWalk<kConfig>;
  static constexpr int kRows = kConfig.blocksPerConsumer() * kBlockRows;

  __device__ Fp8Notes& notes() const {
    return chunks_.shared().fp8Notes[chunks_.consumer()][chunks_.thread() / kWarpSize];
  }

  __device__ ptx::Corner cornerOf(const Work& work) const {
    return {work.row + Walk::rowInCluster() + firstRow_, work.column + Walk::columnInCluster(), 0};
  }

  // m is a multiple of 16, so a warp's rows lie all inside D or all outside.
  __device__ void noteAmax(const Fragment<kConfig>& fragment) const {
    const int rowsLeft =
        static_cast<int>(args_.problem.m - fragment.corner.row - fragment.layout.firstRowOfWarp());
    const int columnsLeft = static_cast<int>(args_.problem.n - fragment.corner.column);
    float largest[2 * fragment.kBlocks] = {};
    const auto noteIf = [&](auto isInside) {
      fragment.forEach([&](float value, int block, int i) {
        float& own = largest[2 * block + i % 2];
        if (isInside(i)) own = ptx::maxOrNan(own, fabsf(value));
      });
    };
    if (columnsLeft >= kConfig.n) {
      noteIf([](int) { return true; });
    } else {
      noteIf([&](int i) { return static_cast<int>(fragment.layout.column(i)) < columnsLeft; });
    }
    // Magnitudes order as their bits do, with NaN on top.
    unsigned bits = 0;
#pragma unroll
    for (int i = 0; i < 2 * fragment.kBlocks; ++i) {
      if (i / 2 * kBlockRows < rowsLeft) bits = max(bits, __float_as_uint(largest[i]));
    }
    bits = __reduce_max_sync(kFullWarp, bits);
    if (fragment.layout.lane() == 0) notes().amaxBits = max(notes().amaxBits, bits);
  }

  // stmatrix moves 16 bits at least, so rows r and r + 8 travel together, and are parted on their
  // way out of the chunk.
  template <__nv_fp8_interpretation_t kFormat>
  __device__ void roundAndStore(const Fragment<kConfig>& fragment) {
    constexpr int kColumnsPerPass = 32;
    constexpr int kLd = kBlockRows + sizeof(uint4);  // spreads a warp's columns over the banks
    constexpr int kColumns =
        std::min(kConfig.n, kConfig.chunkBytes() / kLd / kColumnsPerPass * kColumnsPerPass);
    static_assert(kConfig.n % kColumnsPerPass == 0 && kColumns > 0);

    const Matrix& d = args_.operands.d;
    const AccumulatorLayout layout = fragment.layout;
    const float scale = notes().scaleOfD;
    const auto roundTwo = [&](float upper, float lower) -> uint32_t {
      return __nv_cvt_float2_to_fp8x2({scale * upper, scale * lower}, __NV_SATFINITE, kFormat);
    };
    const int ownRow = static_cast<int>(layout.thread % kGroupWarps * sizeof(uint4));
    const int ownColumn = static_cast<int>(layout.thread / kGroupWarps);
    const int row = fragment.corner.row + ownRow;
    const int column = fragment.corner.column + ownColumn;
    char* const target = static_cast<char*>(const_cast<void*>(d.data)) + row + column * d.ld;
#pragma unroll
    for (int block = 0; block < fragment.kBlocks; ++block) {
      const int down = block * kBlockRows;
      const auto eightColumns = [&](int first) {
        const float* acc = fragment.acc[block] + first / 2;
        return roundTwo(acc[0], acc[2]) | roundTwo(acc[1], acc[3]) << 16;
      };
#pragma unroll
      for (int first = 0; first < kConfig.n; first += kColumns) {
        const int end = std::min(first + kColumns, kConfig.n);
        const uint32_t line =
            ptx::sharedAddress(chunks_.buffer()) + layout.lane() * kLd + layout.firstRowOfWarp();
#pragma unroll
        for (int at = first; at < end; at += kColumnsPerPass) {
          ptx::storeTransposed(line + (at - first) * kLd, eightColumns(at), eightColumns(at + 8),
                               eightColumns(at + 16), eightColumns(at + 24));
        }
        const char* const written = chunks_.seal() + ownRow + ownColumn * kLd;
#pragma unroll
        for (int at = first; at < end; at += kColumnsPerPass) {
          if (row + down >= args_.problem.m || column + at >= args_.problem.n) break;
          const int offset = (at - first) * kLd;
          const uint4 pairs = *reinterpret_cast<const uint4*>(written + offset);
          *reinterpret_cast<uint4*>(target + down + at * d.ld) = {
              __byte_perm(pairs.x, pairs.y, 0x6420), __byte_perm(pairs.z, pairs.w, 0x6420),
              __byte_perm(pairs.x, pairs.y, 0x7531), __byte_perm(pairs.z, pairs.w, 0x7531)};
        }
      }
    }
  }

  const GemmArgs& args_;
  int firstRow_;
  Chunks<kConfig> chunks_;
};

}  // namespace switchblas::wgmma
