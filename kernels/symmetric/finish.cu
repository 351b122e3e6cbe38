// From the sums of a symmetric product in scratch memory to D. A block reads one square of sums on
// or below the diagonal, and finishes its elements, their mirror images, or both. It touches no
// element of C outside the triangles that the call writes.
#include <algorithm>

#include "kernels/complex/number.cuh"
#include "kernels/passes/passes.hpp"
#include "kernels/ptx/grid.cuh"

namespace switchblas {
namespace {

constexpr int kThreads = 256;
constexpr int kInFlight = 4;

// The block's sums. Rows and columns count elements of D, which have kParts x kParts sums each.
template <class Acc, int kParts>
class Square {
 public:
  static constexpr int kSide = kLowerGrain / kParts;
  using Sums = Acc[kLowerGrain][kLowerGrain + 1];

  // One element that a thread finishes.
  struct Place {
    int64_t row;
    int64_t column;
    int down;  // within the square, or within its mirror image
    int across;
    bool isMirrored;
    bool exists;
  };

  __device__ Square(const TrianglePanel& panel, Sums& sums)
      : panel_(panel),
        sums_(sums),
        row_(static_cast<int>(blockIdx.x * kSide)),
        column_(static_cast<int>(blockIdx.y * kSide)) {}

  __device__ int64_t batch() const { return panel_.origin.batch + blockIdx.z; }
  __device__ bool isAboveDiagonal() const { return firstRow() < firstColumn(); }

  // For the whole block, once.
  __device__ void load() const {
    constexpr int kAcross = kThreads / kLowerGrain;
    const Matrix& from = panel_.sums;
    const int row = static_cast<int>(threadIdx.x % kLowerGrain);
    const int first = static_cast<int>(threadIdx.x / kLowerGrain);
    const Acc* const source = static_cast<const Acc*>(from.data) + blockIdx.z * from.batchStride +
                              (kParts * row_ + row) + from.ld * kParts * column_;
    __builtin_assume(__isGlobal(source));
#pragma unroll
    for (int i = 0; i < kLowerGrain / kAcross; ++i) {
      const int column = first + i * kAcross;
      const bool exists = row < kParts * rows() && column < kParts * columns();
      sums_[column][row] = exists ? source[column * from.ld] : 0;
    }
    ptx::syncBlock();
  }

  // Part `ofRow` of the element's row, times part `ofColumn` of its column. A real element has
  // one part, so there `ofRow` counts on to the rows below it.
  __device__ Acc sumOf(const Place& place, int ofRow = 0, int ofColumn = 0) const {
    const int row = kParts * place.down + ofRow;
    const int column = kParts * place.across + ofColumn;
    return place.isMirrored ? sums_[row][column] : sums_[column][row];
  }

  // Whether every element exists, and is not its own mirror image.
  __device__ bool isWhole() const {
    return rows() >= kSide && columns() >= kSide && firstRow() > firstColumn();
  }

  // Calls `finish(places)` for this thread's elements, a few at a time. Each place starts a run of
  // kRun rows.
  template <int kRun = 1, class Finish>
  __device__ void forEachGroup(Finish finish) const {
    constexpr int kDown = kSide / kRun;
    constexpr int kAcross = kThreads / kDown;
#pragma unroll 1
    for (int side = 0; side < 2; ++side) {
      if (!panel_.writes(static_cast<Triangle>(side))) continue;
#pragma unroll 1
      for (int first = static_cast<int>(threadIdx.x / kDown); first < kSide;
           first += kInFlight * kAcross) {
        Place places[kInFlight];
#pragma unroll
        for (int i = 0; i < kInFlight; ++i) {
          places[i] = placeOf(threadIdx.x % kDown * kRun, first + i * kAcross, side == 1);
        }
        finish(places);
      }
    }
  }

 private:
  __device__ int64_t firstRow() const { return panel_.origin.row + row_; }
  __device__ int64_t firstColumn() const { return panel_.origin.column + column_; }
  __device__ int rows() const { return static_cast<int>(panel_.extent.rows) - row_; }
  __device__ int columns() const { return static_cast<int>(panel_.extent.columns) - column_; }

  __device__ Place placeOf(int down, int across, bool isMirrored) const {
    const int64_t row = (isMirrored ? firstColumn() : firstRow()) + down;
    const int64_t column = (isMirrored ? firstRow() : firstColumn()) + across;
    const bool isInside =
        isMirrored ? down < columns() && across < rows() : down < rows() && across < columns();
    // The diagonal goes with the lower triangle, if that is written.
    const bool isLower = row > column || (row == column && panel_.writes(Triangle::lower));
    return {row, column, down, across, isMirrored, isInside && isLower != isMirrored};
  }

  const TrianglePanel& panel_;
  Sums& sums_;
  int row_;  // within the panel
  int column_;
};

// Runs of more than one row need a whole square.
template <int kRun, class Acc, class Out>
__device__ void finishRuns(const Square<Acc, 1>& square, const Output<Out>& output) {
  square.template forEachGroup<kRun>([&](const auto& places) {
    Pack<Out, kRun> old[kInFlight] = {};
#pragma unroll
    for (int i = 0; i < kInFlight; ++i) {
      if (kRun > 1 || places[i].exists)
        old[i] = output.template loadC<kRun>(places[i].row, places[i].column);
    }
#pragma unroll
    for (int i = 0; i < kInFlight; ++i) {
      const auto& place = places[i];
      if (kRun == 1 && !place.exists) continue;
      Pack<Acc, kRun> sums;
#pragma unroll
      for (int down = 0; down < kRun; ++down) sums.at[down] = square.sumOf(place, down);
      storePack(output.d + place.row + place.column * output.ldd,
                output.finished(sums, old[i], output.template loadRowBias<kRun>(place.row),
                                place.column));
    }
  });
}

template <DataType kInput>
__global__ void __launch_bounds__(kThreads, 3)
    finishReal(const __grid_constant__ TrianglePanel panel) {
  using Acc = Accumulator<kInput>;
  constexpr int kRun = 16 / sizeof(Acc);
  __shared__ typename Square<Acc, 1>::Sums sums;
  const Square<Acc, 1> square(panel, sums);
  ptx::awaitPriorKernels();
  if (square.isAboveDiagonal()) return;
  square.load();
  withOutputOfBatch<kInput>(panel.whole, square.batch(), [&](const auto& output) {
    square.isWhole() && output.template movesPacksOf<kRun>() ? finishRuns<kRun>(square, output)
                                                             : finishRuns<1>(square, output);
  });
}

template <class T>
__device__ Complex<T> factorOf(const Scalar& scalar, double imaginary, bool isReal) {
  if (isReal && scalar.onDevice != nullptr) return {*static_cast<const T*>(scalar.onDevice), 0};
  return valueOf<T>(ComplexScalar{scalar.value, imaginary, scalar.onDevice});
}

template <class T>
__global__ void __launch_bounds__(kThreads)
    finishComplex(const __grid_constant__ TrianglePanel panel) {
  __shared__ typename Square<T, 2>::Sums sums;
  const Square<T, 2> square(panel, sums);
  ptx::awaitPriorKernels();
  if (square.isAboveDiagonal()) return;
  square.load();
  const Problem& problem = panel.whole.problem;
  const Operands& operands = panel.whole.operands;
  const ComplexFactors<T> factors{
      factorOf<T>(operands.alpha, panel.imaginaryAlpha, panel.hasRealAlpha),
      factorOf<T>(operands.beta, panel.imaginaryBeta, panel.hasRealBeta)};
  const T signOfA = conjugatesA(problem.conjugated) ? -1 : 1;
  const T signOfB = conjugatesB(problem.conjugated) ? -1 : 1;
  const bool isHerk = problem.operation == Operation::syrk && signOfA != signOfB;
  auto* const c = const_cast<Complex<T>*>(batchOf<Complex<T>>(operands.c, square.batch(), problem));
  const bool isWhole = isAlignedWhole(c);
  square.forEachGroup([&](const auto& places) {
    Complex<T> old[kInFlight] = {};
#pragma unroll
    for (int i = 0; i < kInFlight; ++i) {
      if (!places[i].exists || factors.beta.isZero()) continue;
      old[i] = loadComplex(c + places[i].row + places[i].column * operands.c.ld, isWhole);
    }
#pragma unroll
    for (int i = 0; i < kInFlight; ++i) {
      const auto& place = places[i];
      if (!place.exists) continue;
      const Complex<T> sum{
          square.sumOf(place, 0, 0) - signOfA * signOfB * square.sumOf(place, 1, 1),
          signOfA * square.sumOf(place, 1, 0) + signOfB * square.sumOf(place, 0, 1)};
      Complex<T> value = factors.finished(sum, old[i]);
      if (isHerk && place.row == place.column) value.imaginary = 0;
      storeComplex(c + place.row + place.column * operands.c.ld, value, isWhole);
    }
  });
}

auto finishFor(const Problem& problem) {
  using enum DataType;
  const DataType input = problem.input;
  if (problem.form == Form::complex)
    return input == f32 ? finishComplex<float> : finishComplex<double>;
  if (isFp8(input)) return finishReal<e4m3>;
  if (sizeOf(input) == 2) return input == f16 ? finishReal<f16> : finishReal<bf16>;
  if (input == i8) return finishReal<i8>;
  return input == f64 ? finishReal<f64> : finishReal<f32>;
}

}  // namespace

cudaError_t launchPass(const FinishTriangle& pass, const Execution& execution) {
  const TrianglePanel& panel = pass.panel;
  const Problem& problem = panel.whole.problem;
  const int side = kLowerGrain / partsOf(problem);
  const dim3 blocks(ceilDiv(panel.extent.rows, side), ceilDiv(panel.extent.columns, side),
                    panel.batch);
  void* parameter = const_cast<TrianglePanel*>(&panel);
  return launchFunction(reinterpret_cast<const void*>(finishFor(problem)), {blocks, kThreads},
                        &parameter, {panel.whole, execution.device, execution.stream});
}

}  // namespace switchblas
