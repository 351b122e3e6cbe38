// One warp's part of a dmma tile: its accumulators, a step of k on them, and their store. The
// instruction's rows are columns of D, so that a thread holds neighbouring rows, and stores them
// straight from its registers.
#pragma once

#include "kernels/dmma/config.hpp"
#include "kernels/parts/accumulator_layout.hpp"
#include "kernels/parts/tile_epilogue.cuh"
#include "kernels/ptx/mma.cuh"
#include "kernels/ptx/registers.cuh"

namespace switchblas::dmma {

// Loads a thread's elements of one operand, in groups of 8 rows from the warp's first.
template <tma::OperandTile kTile>
class TileReader {
 public:
  __device__ TileReader(int tileOffset, int firstRow) {
    const unsigned lane = threadIdx.x % kWarpSize;
#pragma unroll
    for (int i = 0; i < 4 * kGroups; ++i) {
      offsets_[i / 4][i % 4] =
          tileOffset + offsetOf(kTile, firstRow + i / 4 * 8 + lane / 4, depthOf(lane % 4, i % 4));
    }
    // Otherwise they are worked out again at every step.
    ptx::pinRegisters(offsets_);
  }

  __device__ double load(const char* stage, int group, int slot) const {
    return *reinterpret_cast<const double*>(stage + offsets_[group % kGroups][slot] +
                                            offsetOf(kTile, group / kGroups * kGroups * 8, 0));
  }

 private:
  static constexpr int kGroups = kTile.kMajor ? 1 : 2;  // in a period of the swizzle

  unsigned offsets_[kGroups][4];
};

template <Config kConfig>
class Warp {
 public:
  static constexpr int kRows = kConfig.warpRows();
  static constexpr int kColumns = kConfig.warpColumns();

  __device__ explicit Warp(int warp)
      : row_(warp % kConfig.warpsDown * kRows),
        column_(warp / kConfig.warpsDown * kColumns),
        a_(0, row_),
        b_(kTileA.bytes(), column_) {}

  // Before a tile's first step.
  __device__ void fetchFirst(const char* stage) {
    fetchB(stage, 0);
#pragma unroll
    for (int turn = 0; turn < kLead; ++turn) fetchA(stage, turn);
  }

  // A turn multiplies 8 rows over 8 of k. Its operands are fetched kLead turns before, and so near
  // the end of a step from `nextStage()`. Without that the tensor cores would idle between steps.
  template <class NextStage>
  __device__ void multiplyStep(const char* stage, NextStage nextStage) {
#pragma unroll
    for (int turn = 0; turn < kTurns; ++turn) {
      const int ahead = (turn + kLead) % kTurns;
      if (ahead == 0) stage = nextStage();
      if (ahead % kDown == 0) fetchB(stage, ahead / kDown);
      fetchA(stage, ahead);
#pragma unroll
      for (int across = 0; across < kAcross; ++across) {
        ptx::mma<DataType::f64>(acc_[across][turn % kDown], ofB_[turn / kDown][across],
                                ofA_[turn % kWindow]);
      }
    }
  }

  // `row` and `column` are those of the block's tile.
  __device__ Region regionIn(const Problem& problem, int row, int column) const {
    return clip(problem, row + row_, column + column_, kRows, kColumns);
  }

  __device__ void store(const Output<double>& output, Region region) const {
    if (region.rows % 2 != 0 || !output.movesPacksOf<2>()) {
      storeFinished<1>(output, region);
    } else if (output.isPlain()) {
      forEachColumn(region, [&](int nth, int row, int column, int rowsLeft) {
        double* const target = output.d + row + column * output.ldd;
#pragma unroll
        for (int down = 0; down < kRows; down += 8) {
          if (down < rowsLeft) storePack(target + down, output.scaled(packOf<2>(nth, down)));
        }
      });
    } else {
      storeFinished<2>(output, region);
    }
  }

 protected:
  static constexpr int kDown = kRows / 8;
  static constexpr int kAcross = kColumns / 16;

  // Of the warp's part, within the tile.
  __device__ int firstRow() const { return row_; }
  __device__ int firstColumn() const { return column_; }
  __device__ const auto& sums() const { return acc_; }

 private:
  static constexpr tma::OperandTile kTileA = kConfig.stage().a();
  static constexpr tma::OperandTile kTileB = kConfig.stage().b();
  static constexpr int kTurns = 2 * kDown;
  static constexpr int kLead = 2;
  static constexpr int kWindow = 4;
  static_assert(kRows % 16 == 0 && kColumns % 16 == 0 && kLead <= kDown);

  __device__ void fetchA(const char* stage, int turn) {
#pragma unroll
    for (int i = 0; i < 2; ++i) {
      ofA_[turn % kWindow][i] = a_.load(stage, turn % kDown, turn / kDown * 2 + i);
    }
  }

  __device__ void fetchB(const char* stage, int half) {
#pragma unroll
    for (int i = 0; i < 4 * kAcross; ++i) {
      ofB_[half][i / 4][i % 4] = b_.load(stage, i / 4 * 2 + i % 2, 2 * half + i % 4 / 2);
    }
  }

  // From the thread's `nth` column, `down` rows below its first.
  template <int N>
  __device__ Pack<double, N> packOf(int nth, int down) const {
    Pack<double, N> pack;
#pragma unroll
    for (int i = 0; i < N; ++i) pack.at[i] = acc_[nth / 2][down / 8][nth % 2 * 2 + down % 8 + i];
    return pack;
  }

  // Calls `visit(nth, the thread's first row, column, rows left from there)`.
  template <class Visit>
  __device__ void forEachColumn(Region region, Visit visit) const {
    const AccumulatorLayout layout{threadIdx.x % kWarpSize};
    const int down = static_cast<int>(layout.firstColumn());
#pragma unroll
    for (int nth = 0; nth < 2 * kAcross; ++nth) {
      const int across = static_cast<int>(layout.firstRow()) + 8 * nth;
      if (across >= region.columns) break;
      visit(nth, region.row + down, region.column + across, region.rows - down);
    }
  }

  // A column's loads go first, since the compiler cannot move them past the stores.
  template <int N>
  __device__ void storeFinished(const Output<double>& output, Region region) const {
    constexpr int kPacks = 2 * kDown / N;
    const auto downOf = [](int pack) { return pack * N / 2 * 8 + pack * N % 2; };
    forEachColumn(region, [&](int nth, int row, int column, int rowsLeft) {
      Pack<double, N> old[kPacks] = {};
#pragma unroll
      for (int i = 0; i < kPacks; ++i) {
        if (downOf(i) < rowsLeft) old[i] = output.loadC<N>(row + downOf(i), column);
      }
      double* const target = output.d + row + column * output.ldd;
#pragma unroll
      for (int i = 0; i < kPacks; ++i) {
        const int down = downOf(i);
        if (down >= rowsLeft) break;
        storePack(target + down, output.finished(packOf<N>(nth, down), old[i],
                                                 output.loadRowBias<N>(row + down), column));
      }
    });
  }

  int row_;
  int column_;
  TileReader<kTileA> a_;
  TileReader<kTileB> b_;
  double ofA_[kWindow][2];
  double ofB_[2][kAcross][4];
  double acc_[kAcross][kDown][4] = {};
};

}  // namespace switchblas::dmma
