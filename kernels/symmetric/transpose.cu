// Transposes a matrix, or copies the lower triangle of one over its upper. A block turns one tile
// in shared memory, so that it reads and writes whole cache lines.
#include <algorithm>

#include "kernels/parts/element.cuh"
#include "kernels/passes/passes.hpp"
#include "kernels/ptx/grid.cuh"

namespace switchblas {
namespace {

constexpr int kThreads = 256;

constexpr int sideOf(int elementBytes) { return elementBytes <= 4 ? 64 : 32; }

// A complex element is aligned only as its parts are.
template <class Part>
struct Pair {
  Part first;
  Part second;
};

// `source` and `target` start at the tile, of which `rows` x `columns` lie in the source.
template <class Run, class T, class Tile>
__device__ void turnTile(const T* source, T* target, const Transpose& pass, int rows, int columns,
                         bool isOnDiagonal, Tile& tile) {
  constexpr int kSide = sideOf(sizeof(T));
  constexpr int kCount = std::is_same_v<Run, T> ? 1 : kFullAlignment / sizeof(T);
  constexpr int kAlong = kSide / kCount;
  constexpr int kAcross = kThreads / kAlong;
  const int along = static_cast<int>(threadIdx.x % kAlong * kCount);
  const int first = static_cast<int>(threadIdx.x / kAlong);
  Run runs[kSide / kAcross] = {};
#pragma unroll
  for (int i = 0; i < kSide / kAcross; ++i) {
    const int column = first + i * kAcross;
    if (along < rows && column < columns) {
      runs[i] = *reinterpret_cast<const Run*>(source + along + column * pass.source.ld);
    }
  }
#pragma unroll
  for (int i = 0; i < kSide / kAcross * kCount; ++i) {
    tile[first + i / kCount * kAcross][along + i % kCount] =
        reinterpret_cast<const T*>(&runs[i / kCount])[i % kCount];
  }
  // On the diagonal this also keeps the stores behind the loads.
  ptx::syncBlock();
#pragma unroll
  for (int down = 0; down < kSide; down += kAcross) {
    const int row = first + down;
    Run run;
#pragma unroll
    for (int i = 0; i < kCount; ++i) reinterpret_cast<T*>(&run)[i] = tile[along + i][row];
    if (row < rows && along < (isOnDiagonal ? row : columns)) {
      *reinterpret_cast<Run*>(target + along + row * pass.target.ld) = run;
    }
  }
}

template <class T>
__global__ void __launch_bounds__(kThreads) transpose(const __grid_constant__ Transpose pass) {
  constexpr int kSide = sideOf(sizeof(T));
  constexpr int kInPack = 16 / sizeof(T);
  __shared__ T tile[kSide][kSide + (sizeof(T) == 2 ? 2 : 1)];
  const Problem addressing{.pointerArrays = pass.pointerArrays};
  const int64_t row = int64_t{blockIdx.x} * kSide;
  ptx::awaitPriorKernels();
  const int64_t end = pass.mirrors ? row + 1 : pass.ofSource.columns;
  for (int64_t batch = blockIdx.z; batch < pass.batch; batch += gridDim.z) {
    for (int64_t column = int64_t{blockIdx.y} * kSide; column < end;
         column += int64_t{gridDim.y} * kSide) {
      const T* source = batchOf<T>(pass.source, batch, addressing) + row + column * pass.source.ld;
      T* target = const_cast<T*>(batchOf<T>(pass.target, batch, addressing)) + column +
                  row * pass.target.ld;
      const auto rows = static_cast<int>(min(pass.ofSource.rows - row, int64_t{kSide}));
      const auto columns = static_cast<int>(min(pass.ofSource.columns - column, int64_t{kSide}));
      const bool isOnDiagonal = pass.mirrors && row == column;
      if (!isOnDiagonal && (rows | columns) % kInPack == 0 &&
          isAligned(source, pass.source.ld, 16) && isAligned(target, pass.target.ld, 16)) {
        turnTile<uint4>(source, target, pass, rows, columns, false, tile);
      } else {
        turnTile<T>(source, target, pass, rows, columns, isOnDiagonal, tile);
      }
      // The tile has been read before the next one is written.
      ptx::syncBlock();
    }
  }
}

const void* transposeFor(int elementBytes) {
  if (elementBytes == 2) return reinterpret_cast<const void*>(transpose<uint16_t>);
  if (elementBytes == 4) return reinterpret_cast<const void*>(transpose<uint32_t>);
  return elementBytes == 8 ? reinterpret_cast<const void*>(transpose<Pair<uint32_t>>)
                           : reinterpret_cast<const void*>(transpose<Pair<uint64_t>>);
}

}  // namespace

cudaError_t launchPass(const Transpose& pass, const Execution& execution) {
  constexpr int64_t kMostAcross = 65535;
  const int side = sideOf(pass.elementBytes);
  const dim3 blocks(ceilDiv(pass.ofSource.rows, side),
                    std::min(ceilDiv(pass.ofSource.columns, side), kMostAcross),
                    std::min(pass.batch, kMostAcross));
  void* parameter = const_cast<Transpose*>(&pass);
  return launchFunction(transposeFor(pass.elementBytes), {blocks, kThreads}, &parameter,
                        {{}, execution.device, execution.stream});
}

}  // namespace switchblas
