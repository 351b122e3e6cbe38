// The short way out of a kernel with swapped operands, into an aligned D of 16 bits. Each warp
// holds 16 whole columns of every block, and passes them through its own piece of the chunks.
// prepare() can run before the main loop, so that C and the bias arrive while the tile is
// multiplied.
#pragma once

#include "kernels/parts/tile_epilogue.cuh"
#include "kernels/wgmma/chunks.cuh"

namespace switchblas::wgmma {

constexpr int kWarpColumns = kBlockRows / kGroupWarps;

// Of each column in a warp's piece.
template <Config kConfig>
constexpr int kPieceBytes = 2 * kConfig.chunkBytes() / kBlockRows;

template <class T, Config kConfig>
__device__ T* pieceOfWarp(const Chunks<kConfig>& chunks) {
  return reinterpret_cast<T*>(chunks.shared().chunks[chunks.consumer()][0] +
                              chunks.layout().firstRowOfWarp() * kPieceBytes<kConfig>);
}

// From the warp's first column to the end of its consumer's last block.
template <Config kConfig>
__device__ Region regionOfWarp(const Problem& problem, const Work& work, int firstColumn,
                               AccumulatorLayout layout) {
  using Walk = WorkWalk<kConfig>;
  return clip(problem, work.row + Walk::rowInCluster(),
              work.column + Walk::columnInCluster() + firstColumn + layout.firstRowOfWarp(),
              kConfig.m, kConfig.blocksPerConsumer() * kBlockRows);
}

// Calls `visit(accumulator, block, index)`.
template <Config kConfig, class Visit>
__device__ __forceinline__ void forEachSwappedSum(Accumulators<kConfig>& acc, Visit visit) {
#pragma unroll
  for (int block = 0; block < kConfig.blocksPerConsumer(); ++block) {
#pragma unroll
    for (int i = 0; i < kConfig.m / 2; ++i) visit(acc[block][i], block, i);
  }
}

// m is a multiple of 8. With kAdds, C is aligned as D is, and a bias goes by the row in D's type.
template <Config kConfig, class Out, bool kAdds>
class SwappedStore {
 public:
  // `region` is from regionOfWarp(). Starts the loads, and waits for none of them.
  __device__ __forceinline__ void prepare(const Output<Out>& output, Region region,
                                          AccumulatorLayout layout) {
    const int row = static_cast<int>(layout.lane() % kLanesDown * 8);
    const int column = static_cast<int>(layout.lane() / kLanesDown);
    d_ = output.d + (region.row + row) + (region.column + column) * output.ldd;
    rowsLeft_ = region.rows - row;
    columnsLeft_ = region.columns - column;
    alpha_ = output.alpha;
    if constexpr (kAdds) {
      beta_ = output.beta;
      if (beta_ != 0) {
        const int64_t ldc = output.operands.c.ld;
        loadC(output.c + (region.row + row) + (region.column + column) * ldc, ldc);
      }
      if (output.operands.bias.data != nullptr) loadBias(output, region, layout);
    }
  }

  // Rounds as Output::finished() does, so that both give the same bits.
  __device__ __forceinline__ void store(const Operands& operands, Accumulators<kConfig>& acc,
                                        const Chunks<kConfig>& chunks) const {
    const Piece piece{pieceOfWarp<uint4>(chunks), chunks.layout().lane()};
    const float factor = kAdds ? 1 : alpha_;
    if constexpr (kAdds) {
      forEachSwappedSum<kConfig>(acc, [&](float& sum, int, int) { sum = __fmul_rn(alpha_, sum); });
      if (beta_ != 0) addC(acc, piece);
      if (operands.bias.data != nullptr) {
        forEachSwappedSum<kConfig>(
            acc, [&](float& sum, int, int i) { sum = __fadd_rn(sum, halfOf(bias_[i / 4], i)); });
      }
    }
    forEachPiece([&](int block, int down) {
      const auto pair = [&](int i) {
        return roundPair<Out>(factor * acc[block][i], factor * acc[block][i + 1]);
      };
      forEachEight(down, [&](int row) {
        ptx::storeBlocks(piece.lineOf(row - down), pair(row / 2), pair(row / 2 + 2));
      });
      // Every lane's part of the piece is there.
      __syncwarp();
#pragma unroll
      for (int pass = 0; pass < kPasses; ++pass) {
        const uint4 pack = piece.packOf(pass);
        if (isInside(block, down, pass)) {
          *reinterpret_cast<uint4*>(d_ + down + columnOf(block, pass) * operands.d.ld) = pack;
        }
      }
      // No lane still reads it.
      __syncwarp();
    });
  }

 private:
  static constexpr int kBlocks = kConfig.blocksPerConsumer();
  static constexpr int kRows = kPieceBytes<kConfig> / sizeof(Out);
  static constexpr int kLanesDown = kRows / 8;
  static constexpr int kColumnsPerPass = kWarpSize / kLanesDown;
  static constexpr int kPasses = kWarpColumns / kColumnsPerPass;

  struct Piece {
    uint4* packs;
    unsigned lane;

    __device__ uint4& at(unsigned pack, unsigned column) const {
      return packs[column * kLanesDown + (pack ^ column % 8)];
    }
    // The eight rows that this lane moves to or from global memory.
    __device__ uint4& packOf(int pass) const {
      return at(lane % kLanesDown, pass * kColumnsPerPass + lane / kLanesDown);
    }
    // Those that it names to ldmatrix and stmatrix.
    __device__ uint32_t lineOf(int row) const {
      return ptx::sharedAddress(&at(row / 8, lane % kWarpColumns));
    }
  };

  template <class Visit>
  __device__ __forceinline__ static void forEachPiece(Visit visit) {
#pragma unroll
    for (int block = 0; block < kBlocks; ++block) {
#pragma unroll
      for (int down = 0; down < kConfig.m; down += kRows) visit(block, down);
    }
  }

  template <class Visit>
  __device__ __forceinline__ static void forEachEight(int down, Visit visit) {
#pragma unroll
    for (int row = down; row < std::min(down + kRows, kConfig.m); row += 8) visit(row);
  }

  __device__ static float halfOf(uint32_t pair, int i) {
    return static_cast<float>(reinterpret_cast<const Pack<Out, 2>&>(pair).at[i % 2]);
  }

  // Counted from this lane's first.
  __device__ static int columnOf(int block, int pass) {
    return block * kBlockRows + pass * kColumnsPerPass;
  }

  __device__ bool isInside(int block, int down, int pass) const {
    return down < rowsLeft_ && columnOf(block, pass) < columnsLeft_;
  }

  __device__ __forceinline__ void loadC(const Out* c, int64_t ldc) {
    forEachPiece([&](int block, int down) {
#pragma unroll
      for (int pass = 0; pass < kPasses; ++pass) {
        c_[block][down / kRows][pass] =
            isInside(block, down, pass)
                ? *reinterpret_cast<const uint4*>(c + down + columnOf(block, pass) * ldc)
                : uint4{};
      }
    });
  }

  __device__ __forceinline__ void loadBias(const Output<Out>& output, Region region,
                                           AccumulatorLayout layout) {
    const Bias& bias = output.operands.bias;
    const Out* const first = static_cast<const Out*>(bias.data) + output.batch * bias.batchStride +
                             region.row + layout.firstColumn();
#pragma unroll
    for (int row = 0; row < kConfig.m; row += 8) {
      bias_[row / 8] = row < region.rows ? *reinterpret_cast<const uint32_t*>(first + row) : 0;
    }
  }

  __device__ __forceinline__ void addC(Accumulators<kConfig>& acc, Piece piece) const {
    forEachPiece([&](int block, int down) {
#pragma unroll
      for (int pass = 0; pass < kPasses; ++pass) piece.packOf(pass) = c_[block][down / kRows][pass];
      // Every lane's part of the piece is there.
      __syncwarp();
      forEachEight(down, [&](int row) {
        uint32_t pairs[2];
        ptx::loadBlocks(piece.lineOf(row - down), pairs);
#pragma unroll
        for (int i = 0; i < 4; ++i) {
          float& value = acc[block][row / 2 + i];
          value = fmaf(beta_, halfOf(pairs[i / 2], i), value);
        }
      });
      // No lane still reads it.
      __syncwarp();
    });
  }

  Out* d_ = nullptr;  // of this lane's first pack
  int rowsLeft_ = 0;
  int columnsLeft_ = 0;
  float alpha_ = 0;
  float beta_ = 0;
  uint4 c_[kBlocks][ceilDiv(kConfig.m, kRows)][kPasses];
  uint32_t bias_[kConfig.m / 8];
};

}  // namespace switchblas::wgmma
