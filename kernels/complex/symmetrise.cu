// The two passes that make a complex X times its own transpose symmetric. A mean, unlike a copy of
// one triangle, keeps equal rows equal.
#include <algorithm>

#include "core/integer_math.hpp"
#include "kernels/complex/number.cuh"
#include "kernels/passes/passes.hpp"
#include "kernels/ptx/grid.cuh"

namespace switchblas {
namespace {

// A block takes a square at a time, so that it uses whole cache lines of the mirror image too.
constexpr int kSquare = 16;

// Calls `visit(element, mirror image)` for this thread's share of what lies below C's diagonal.
template <class T, class Visit>
__device__ void forEachPair(const ComplexProduct& product, Visit visit) {
  const Problem& problem = product.problem;
  const int64_t squares = ceilDiv(problem.m, kSquare);
  for (int64_t index = blockIdx.x; index < squares * squares * problem.batch; index += gridDim.x) {
    const int64_t row = index % squares * kSquare + threadIdx.x;
    const int64_t column = index / squares % squares * kSquare + threadIdx.y;
    if (row >= problem.m || column >= row) continue;
    auto* c =
        const_cast<Complex<T>*>(batchOf<Complex<T>>(product.c, index / squares / squares, problem));
    visit(c[row + column * product.c.ld], c[column + row * product.c.ld]);
  }
}

template <class T>
__global__ void checkSymmetry(const __grid_constant__ ComplexProduct product, int* isAsymmetric) {
  ptx::awaitPriorKernels();
  if (valueOf<T>(product.beta).isZero()) return;
  const auto agree = [](T x, T y) { return x == y || (isnan(x) && isnan(y)); };
  forEachPair<T>(product, [&](const Complex<T>& x, const Complex<T>& y) {
    if (!agree(x.real, y.real) || !agree(x.imaginary, y.imaginary)) *isAsymmetric = 1;
  });
}

template <class T>
__global__ void symmetrise(const __grid_constant__ ComplexProduct product,
                           const int* isAsymmetric) {
  ptx::awaitPriorKernels();
  if (*isAsymmetric != 0) return;
  // Halving would round a subnormal. Zeros of two signs must still give one.
  const auto mean = [](T x, T y) {
    return x == y && x != 0 ? x : roundedProduct<T>(0.5, x) + roundedProduct<T>(0.5, y);
  };
  forEachPair<T>(product, [&](Complex<T>& x, Complex<T>& y) {
    x = y = {mean(x.real, y.real), mean(x.imaginary, y.imaginary)};
  });
}

template <class Function>
cudaError_t launchOverPairs(Function* ofFloats, Function* ofDoubles, const ComplexProduct& product,
                            void* flag, const Execution& execution) {
  constexpr int64_t kMaxBlocks = 1 << 16;
  const Problem& p = product.problem;
  const int64_t squares = ceilDiv(p.m, kSquare);
  const auto blocks = static_cast<unsigned>(std::min(squares * squares * p.batch, kMaxBlocks));
  void* parameters[] = {const_cast<ComplexProduct*>(&product), static_cast<void*>(&flag)};
  return launchFunction(
      reinterpret_cast<const void*>(p.input == DataType::f32 ? ofFloats : ofDoubles),
      {blocks, {kSquare, kSquare}}, parameters, {{}, execution.device, execution.stream});
}

}  // namespace

cudaError_t launchPass(const CheckSymmetry& pass, const Execution& execution) {
  const auto& [product, flag] = pass;
  const cudaError_t error = cudaMemsetAsync(flag, 0, sizeof(int), execution.stream);
  if (error != cudaSuccess || product.beta.isKnownToBe(0)) return error;
  return launchOverPairs(checkSymmetry<float>, checkSymmetry<double>, product, flag, execution);
}

cudaError_t launchPass(const Symmetrise& pass, const Execution& execution) {
  return launchOverPairs(symmetrise<float>, symmetrise<double>, pass.product, pass.flag, execution);
}

}  // namespace switchblas
