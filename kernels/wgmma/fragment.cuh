// A thread's accumulators between the main loop and a store, and each thing that the epilogue can
// do to them there: scales, C, bias and activation.
#pragma once

#include "kernels/parts/output.cuh"
#include "kernels/ptx/registers.cuh"
#include "kernels/ptx/tma.cuh"
#include "kernels/wgmma/shared.cuh"

namespace switchblas::wgmma {

// One thread's accumulators of a consumer's tile, which starts at `corner` in D.
template <Config kConfig>
struct Fragment {
  using Acc = Accumulator<kConfig.input>;
  static constexpr int kBlocks = kConfig.blocksPerConsumer();
  static constexpr int kCount = kConfig.n / 2;
  // Adding it changes nothing, not even the sign of a zero.
  static constexpr Acc kNoBias = static_cast<Acc>(-0.0F);

  const GemmArgs& args;
  Accumulators<kConfig>& acc;
  ptx::Corner corner;
  AccumulatorLayout layout;  // within each block of 64 rows

  __device__ unsigned upperRow() const { return layout.firstRowOfWarp() + layout.firstRowInWarp(); }

  // Calls `change(value, block, i)` for each accumulator.
  template <class Change>
  __device__ void forEach(Change change) const {
#pragma unroll
    for (int block = 0; block < kBlocks; ++block) {
#pragma unroll
      for (int i = 0; i < kCount; ++i) change(acc[block][i], block, i);
    }
  }

  // Scaling is linear, so it can come before any reduction. Indices past an edge are clamped.
  __device__ void applyScales() const {
    const Operands& operands = args.operands;
    const int lastRow = static_cast<int>(args.problem.m - 1);
    const int lastColumn = static_cast<int>(args.problem.n - 1);
    float ofRows[2 * kBlocks];
#pragma unroll
    for (int i = 0; i < 2 * kBlocks; ++i) {
      const int row = corner.row + i / 2 * kBlockRows + i % 2 * 8 + upperRow();
      ofRows[i] = scaleAt(operands.scaleA, min(row, lastRow));
    }
    // The two scales meet first, so that an element and its mirror image round alike.
    const auto scaleColumns = [&](auto scaleOfColumn) {
#pragma unroll
      for (int j = 0; j < kCount / 2; ++j) {
        const int across = AccumulatorLayout::columnOffset(AccumulatorLayout::indexOf(0, j));
        const float scale = scaleOfColumn(corner.column + across + layout.firstColumn());
#pragma unroll
        for (int i = 0; i < 2 * kBlocks; ++i) {
          acc[i / 2][AccumulatorLayout::indexOf(i % 2, j)] *= ofRows[i] * scale;
        }
      }
    };
    if (operands.scaleB.isVector) {
      scaleColumns([&](int column) { return operands.scaleB.data[min(column, lastColumn)]; });
    } else {
      scaleColumns([common = scaleAt(operands.scaleB, 0)](int) { return common; });
    }
  }

  // Of the upper and the lower row in a block.
  __device__ Pack<Acc, 2> rowBias(int block, bool wanted) const {
    Pack<Acc, 2> values{kNoBias, kNoBias};
    if constexpr (std::is_same_v<Acc, float>) {
      const Bias& bias = args.operands.bias;
#pragma unroll
      for (int half = 0; half < 2; ++half) {
        const int row = corner.row + block * kBlockRows + upperRow() + 8 * half;
        if (wanted && bias.data != nullptr && row < args.problem.m) {
          values.at[half] = biasAt<float>(bias, corner.batch * bias.batchStride + row);
        }
      }
    }
    return values;
  }

  __device__ void addRowBias() const {
#pragma unroll
    for (int block = 0; block < kBlocks; ++block) {
      const auto bias = rowBias(block, true);
#pragma unroll
      for (int i = 0; i < kCount; ++i) acc[block][i] += bias.at[AccumulatorLayout::half(i)];
    }
  }

  __device__ void addColumnBias(const float* ofTile) const {
    forEach([&](float& value, int, int i) {
      value +=
          loadPack<2>(ofTile + layout.firstColumn() + AccumulatorLayout::pairOffset(i)).at[i % 2];
    });
  }

  // Reads C in words. A word of 16-bit elements holds two rows of a column, so the warp transposes
  // it into two columns of a row.
  template <class Out>
  __device__ void addC(float beta) const {
    constexpr bool kPaired = sizeof(Out) == 2;
    constexpr int kWordsPerStrip = kPaired ? 2 : 4;  // a strip is 8 columns
    constexpr int kStrips = kConfig.n / 8;
    constexpr int kStripsInFlight = kConfig.spareRegisters() / kWordsPerStrip;
    const int64_t ld = args.operands.c.ld;
    const int row =
        corner.row + (kPaired ? layout.firstRowOfWarp() + layout.firstColumn() : upperRow());
    const int column = corner.column + (kPaired ? layout.firstRowInWarp() : layout.firstColumn());
    const int rowsLeft = static_cast<int>(args.problem.m) - row;
    const int columnsLeft = static_cast<int>(args.problem.n) - column;
    const Matrix& c = args.operands.c;
    const Out* source = static_cast<const Out*>(c.data) + c.offset + corner.batch * c.batchStride +
                        row + column * ld;
    __builtin_assume(__isGlobal(source));

    // Strips count through the blocks first, so that one pointer serves them all.
#pragma unroll
    for (int first = 0; first < kStrips * kBlocks; first += kStripsInFlight) {
      uint32_t words[kStripsInFlight][kWordsPerStrip];
#pragma unroll
      for (int i = 0; i < kStripsInFlight * kWordsPerStrip; ++i) {
        const int strip = first + i / kWordsPerStrip;
        const int word = i % kWordsPerStrip;
        if (strip >= kStrips * kBlocks) break;
        const int down = strip % kBlocks * kBlockRows + (kPaired ? word : word / 2) * 8;
        const int across = kPaired ? 0 : word % 2;
        const bool exists = down < rowsLeft && strip / kBlocks * 8 + across < columnsLeft;
        words[i / kWordsPerStrip][word] =
            exists ? *reinterpret_cast<const uint32_t*>(source + down + across * ld) : 0;
        if (word == kWordsPerStrip - 1 && strip % kBlocks == kBlocks - 1) source += 8 * ld;
      }
#pragma unroll
      for (int i = 0; i < kStripsInFlight * kWordsPerStrip; ++i) {
        const int strip = first + i / kWordsPerStrip;
        const int word = i % kWordsPerStrip;
        if (strip >= kStrips * kBlocks) break;
        uint32_t bits = words[i / kWordsPerStrip][word];
        if constexpr (kPaired) bits = ptx::transposed(bits);
        const auto& old = reinterpret_cast<const Pack<Out, 4 / sizeof(Out)>&>(bits);
#pragma unroll
        for (int j = 0; j < (kPaired ? 2 : 1); ++j) {
          float& value =
              acc[strip % kBlocks][strip / kBlocks * 4 + (kPaired ? 2 * word + j : word)];
          value = fmaf(beta, static_cast<float>(old.at[j]), value);
        }
      }
    }
  }

  template <Activation kActivation>
  __device__ void activateAll() const {
    forEach([](float& value, int, int) { value = activate(value, kActivation); });
  }
};

}  // namespace switchblas::wgmma
