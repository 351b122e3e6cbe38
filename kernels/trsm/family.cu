// A block holds the triangle in shared memory. Each warp takes a few right-hand sides, with a row
// of every square in each lane, and hands one solved row after another to the lanes below it.
#include <cuda/std/limits>

#include "core/diagonal_block.hpp"
#include "kernels/parts/output.cuh"
#include "kernels/ptx/async_copy.cuh"
#include "kernels/ptx/barrier.cuh"
#include "kernels/ptx/grid.cuh"
#include "kernels/trsm/config.hpp"

namespace switchblas {
namespace trsm {

// Rows are swizzled by the column, so that neither a row nor a column has bank conflicts.
template <class T>
struct Shared {
  T squares[kSquares][kSquare][kSquare];
  T strip[kSquaresDown][kSides][kSquare];

  __device__ T& triangle(int down, int across, int row, int column) {
    return squares[down * (down + 1) / 2 + across][column][row ^ column];
  }
  __device__ T& unknown(int down, int row, int side) { return strip[down][side][row ^ side]; }
};

// Calls `visit(row, column)` for this thread's share of a square, with lanes along the memory.
template <class Visit>
__device__ void forEachOfSquare(const StridedView& view, Visit visit) {
  static_assert(kSides == kSquare && kSquare == kWarpSize);
  const auto lane = static_cast<int>(threadIdx.x % kWarpSize);
  const bool runsDown = view.down == 1 || view.down == -1;
#pragma unroll
  for (int first = 0; first < kSquare; first += kWarps) {
    const auto other = static_cast<int>(first + threadIdx.x / kWarpSize);
    visit(runsDown ? lane : other, runsDown ? other : lane);
  }
}

template <class T>
__device__ void copyOrZero(T& target, const StridedView& view, int64_t row, int64_t column,
                           bool exists) {
  const T* const source = static_cast<const T*>(view.data) + (exists ? view.at(row, column) : 0);
  ptx::copyAsync<sizeof(T)>(ptx::sharedAddress(&target), source, exists);
}

// Reads nothing above the diagonal, nor a unit diagonal itself.
template <class T>
__device__ void loadTriangle(const DiagonalBlock& block, Shared<T>& shared) {
  const auto size = static_cast<int>(block.size);
#pragma unroll 1
  for (int down = 0; down < kSquaresDown; ++down) {
#pragma unroll 1
    for (int across = 0; across <= down; ++across) {
      forEachOfSquare(block.triangle, [&](int inRow, int inColumn) {
        const int row = down * kSquare + inRow;
        const int column = across * kSquare + inColumn;
        copyOrZero(shared.triangle(down, across, inRow, inColumn), block.triangle, row, column,
                   row < size && column + (block.unitDiagonal ? 1 : 0) <= row);
      });
    }
  }
}

// Calls `visit(its place in shared memory, row, side, whether it exists)` for a strip's unknowns.
template <class T, class Visit>
__device__ void forEachOfStrip(const DiagonalBlock& block, Shared<T>& shared, int64_t first,
                               Visit visit) {
#pragma unroll 1
  for (int down = 0; down < kSquaresDown; ++down) {
    forEachOfSquare(block.unknowns, [&](int inRow, int side) {
      const int row = down * kSquare + inRow;
      visit(shared.unknown(down, inRow, side), row, first + side,
            row < block.size && first + side < block.sides);
    });
  }
}

// A warp's right-hand sides, on their way to being unknowns. What the solved rows take off one is
// summed apart from it, or each of those small terms would round it again.
template <class T>
class Sides {
 public:
  __device__ Sides(const DiagonalBlock& block, Shared<T>& shared, T alpha)
      : block_(block), shared_(shared), alpha_(alpha) {}

  __device__ void solve() { solveFrom<0>(); }

 private:
  __device__ static int lane() { return static_cast<int>(threadIdx.x % kWarpSize); }
  __device__ T& own(int down, int side) const {
    return shared_.unknown(down, lane(),
                           static_cast<int>(threadIdx.x / kWarpSize * kSidesOfWarp) + side);
  }

  template <int kDown>
  __device__ void solveFrom() {
    const int rows = min(static_cast<int>(block_.size) - kDown * kSquare, kSquare);
    if (rows <= 0) return;
    const T diagonal =
        block_.unitDiagonal || lane() >= rows ? 1 : shared_.triangle(kDown, kDown, lane(), lane());
    const T reciprocal = 1 / diagonal;
#pragma unroll
    for (int side = 0; side < kSidesOfWarp; ++side)
      given_[side] = roundedProduct(alpha_, own(kDown, side));
    // Dividing takes far longer, so it is kept for reciprocals that lack bits or have overflowed.
    const T least = min(abs(diagonal), abs(reciprocal));
    if (__all_sync(kFullWarp, least >= cuda::std::numeric_limits<T>::min())) {
      substitute<kDown, 8>(rows, [=](T value) { return roundedProduct(value, reciprocal); });
    } else {
      substitute<kDown, 1>(rows, [=](T value) { return value / diagonal; });
    }
    if constexpr (kDown + 1 < kSquaresDown) solveFrom<kDown + 1>();
  }

  // Rows past the last are zero, and reach only others past the last.
  template <int kDown, int kUnrolled, class Quotient>
  __device__ void substitute(int rows, Quotient quotient) {
#pragma unroll 1
    for (int first = 0; first < rows; first += kUnrolled) {
#pragma unroll
      for (int i = 0; i < kUnrolled; ++i) eliminate<kDown>(first + i, quotient);
    }
#pragma unroll
    for (int side = 0; side < kSidesOfWarp; ++side)
      own(kDown, side) = quotient(given_[side] - sums_[kDown][side]);
  }

  template <int kDown, class Quotient>
  __device__ void eliminate(int row, Quotient quotient) {
    T solved[kSidesOfWarp];
#pragma unroll
    for (int side = 0; side < kSidesOfWarp; ++side) {
      solved[side] = __shfl_sync(kFullWarp, quotient(given_[side] - sums_[kDown][side]), row);
    }
#pragma unroll
    for (int down = kDown; down < kSquaresDown; ++down) {
      const T factor = shared_.triangle(down, kDown, lane(), row);
#pragma unroll
      for (int side = 0; side < kSidesOfWarp; ++side) {
        // A zero factor would still carry Inf to the rows above.
        T& sum = sums_[down][side];
        if (down > kDown || lane() > row) sum = fma(factor, solved[side], sum);
      }
    }
  }

  const DiagonalBlock& block_;
  Shared<T>& shared_;
  T alpha_;
  T given_[kSidesOfWarp];  // in the square that is being solved
  T sums_[kSquaresDown][kSidesOfWarp] = {};
};

template <class T>
__device__ void solveBlock(const DiagonalBlock& block) {
  auto& shared = ptx::dynamicShared<Shared<T>>();
  const StridedView& view = block.unknowns;
  T* const unknowns = static_cast<T*>(const_cast<void*>(view.data));
  __builtin_assume(__isGlobal(unknowns));
  ptx::awaitPriorKernels();
  const T alpha = valueOf<T>(block.alpha, block.type);
  if (alpha != 0) loadTriangle(block, shared);
  for (int64_t first = int64_t{blockIdx.x} * kSides; first < block.sides;
       first += int64_t{gridDim.x} * kSides) {
    if (alpha == 0) {
      for (int64_t top = 0; top < block.size; top += kSquare) {
        forEachOfSquare(view, [&](int row, int side) {
          if (top + row < block.size && first + side < block.sides) {
            unknowns[view.at(top + row, first + side)] = 0;
          }
        });
      }
      continue;
    }
    // A thread loads into the places that it has stored from, so strips need no barrier between.
    forEachOfStrip(block, shared, first, [&](T& place, int row, int64_t side, bool exists) {
      copyOrZero(place, view, row, side, exists);
    });
    ptx::commitCopies();
    ptx::awaitCopies<0>();
    ptx::syncBlock();
    Sides<T>(block, shared, block.needsAlpha ? alpha : 1).solve();
    ptx::syncBlock();
    forEachOfStrip(block, shared, first, [&](const T& place, int row, int64_t side, bool exists) {
      if (exists) unknowns[view.at(row, side)] = place;
    });
  }
}

#define SWITCHBLAS_ENTRY "kernels/trsm/entry.cuh"
#include "trsm_kernels.inc"

}  // namespace trsm

void SWITCHBLAS_APPEND_SHARD(Catalogue& catalogue) {
#define SWITCHBLAS_ADD(name, config) \
  catalogue.add(describe(config), reinterpret_cast<const void*>(trsm::name), nullptr);
  SWITCHBLAS_EACH_KERNEL(SWITCHBLAS_ADD)
}

}  // namespace switchblas
