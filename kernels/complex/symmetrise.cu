// The two passes that make a complex X times its own transpose symmetric.
#include <algorithm>

#include "core/integer_math.hpp"
#include "kernels/complex/number.cuh"
#include "kernels/passes/passes.hpp"
#include "kernels/ptx/grid.cuh"
#include "kernels/symmetric/mirror_images.cuh"

namespace switchblas {
namespace {

// Calls `visit(element, mirror image)` for this thread's share of what lies below C's diagonal.
template <class T, class Visit>
__device__ void forEachPair(const ComplexProduct& product, Visit visit) {
  const Problem& problem = product.problem;
  const int64_t squares = ceilDiv(problem.m, kMirrorSquare);
  for (int64_t index = blockIdx.x; index < squares * squares * problem.batch; index += gridDim.x) {
    auto* c =
        const_cast<Complex<T>*>(batchOf<Complex<T>>(product.c, index / squares / squares, problem));
    visitMirrored(c, product.c.ld, problem.m, index % squares, index / squares % squares, visit);
  }
}

template <class T>
__global__ void checkSymmetry(const __grid_constant__ ComplexProduct product, int* isAsymmetric) {
  ptx::awaitPriorKernels();
  if (valueOf<T>(product.beta).isZero()) return;
  forEachPair<T>(product, [&](const Complex<T>& x, const Complex<T>& y) {
    if (!mirrorsAgree(x.real, y.real) || !mirrorsAgree(x.imaginary, y.imaginary)) *isAsymmetric = 1;
  });
}

template <class T>
__global__ void symmetrise(const __grid_constant__ ComplexProduct product,
                           const int* isAsymmetric) {
  ptx::awaitPriorKernels();
  if (*isAsymmetric != 0) return;
  forEachPair<T>(product, [&](Complex<T>& x, Complex<T>& y) {
    x = y = {meanOfMirrors(x.real, y.real), meanOfMirrors(x.imaginary, y.imaginary)};
  });
}

template <class Function>
cudaError_t launchOverPairs(Function* ofFloats, Function* ofDoubles, const ComplexProduct& product,
                            void* flag, const Execution& execution) {
  constexpr int64_t kMaxBlocks = 1 << 16;
  const Problem& p = product.problem;
  const int64_t squares = ceilDiv(p.m, kMirrorSquare);
  const auto blocks = static_cast<unsigned>(std::min(squares * squares * p.batch, kMaxBlocks));
  void* parameters[] = {const_cast<ComplexProduct*>(&product), static_cast<void*>(&flag)};
  return launchFunction(
      reinterpret_cast<const void*>(p.input == DataType::f32 ? ofFloats : ofDoubles),
      {blocks, {kMirrorSquare, kMirrorSquare}}, parameters,
      {{}, execution.device, execution.stream});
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
