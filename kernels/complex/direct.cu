// The complex kernel that needs no scratch memory. One thread makes one element of C.
#include <algorithm>

#include "kernels/catalogue.hpp"
#include "kernels/complex/number.cuh"
#include "kernels/passes/passes.hpp"
#include "kernels/ptx/grid.cuh"
#include "kernels/thin/launch.hpp"

namespace switchblas {
namespace {

constexpr int kThreads = 128;
// Summing in runs keeps the rounding error of a deep k near that of a split one.
constexpr int kRun = 128;

template <class T>
__device__ Complex<T> dot(const ComplexProduct& product, int64_t row, int64_t column,
                          int64_t batch) {
  const Problem& problem = product.problem;
  const bool transA = transposesA(problem.layout);
  const bool transB = transposesB(problem.layout);
  const auto* a =
      batchOf<Complex<T>>(product.a, batch, problem) + row * (transA ? product.a.ld : 1);
  const auto* b =
      batchOf<Complex<T>>(product.b, batch, problem) + column * (transB ? 1 : product.b.ld);
  const int64_t stepA = transA ? 1 : product.a.ld;
  const int64_t stepB = transB ? product.b.ld : 1;
  Complex<T> total{};
  for (int64_t first = 0; first < problem.k; first += kRun) {
    const int64_t end = min(first + kRun, problem.k);
    Complex<T> run{};
    for (int64_t i = first; i < end; ++i) {
      run = run + a[i * stepA].conjugatedIf(product.conjugates.a) *
                      b[i * stepB].conjugatedIf(product.conjugates.b);
    }
    total = total + run;
  }
  return total;
}

template <class T>
__global__ void __launch_bounds__(kThreads) direct(const __grid_constant__ ComplexProduct product) {
  ptx::awaitPriorKernels();
  const ComplexFactors<T> factors{valueOf<T>(product.alpha), valueOf<T>(product.beta)};
  forEachOfC<T>(product, blockIdx.x, gridDim.x,
                [&](Complex<T>& c, int64_t row, int64_t column, int64_t batch) {
                  Complex<T> sum{};
                  if (!factors.alpha.isZero()) sum = dot<T>(product, row, column, batch);
                  c = factors.finished(sum, c);
                });
}

}  // namespace

void appendComplex(Catalogue& catalogue) {
  constexpr const char* kName = "sm80_complex_direct";
  catalogue.add({.name = kName,
                 .twinName = kName,
                 .family = "complex",
                 .form = Form::complex,
                 .input = DataType::f32,
                 .secondInput = DataType::f64,
                 .tile = {kWarpSize, kThreads / kWarpSize, 1},
                 .threads = kThreads,
                 .universal = true},
                nullptr, nullptr);
}

cudaError_t launchPass(const MultiplyComplex& pass, const Execution& execution) {
  if (!kernelSpecs()[pass.kernel].universal) return thin::launch(pass, execution);
  const ComplexProduct& product = pass.product;
  constexpr int64_t kMaxBlocks = 1 << 20;
  const Problem& p = product.problem;
  const int64_t blocks = std::min(ceilDiv(p.m * p.n * p.batch, kThreads), kMaxBlocks);
  void* parameter = const_cast<ComplexProduct*>(&product);
  const void* function = p.input == DataType::f32 ? reinterpret_cast<const void*>(direct<float>)
                                                  : reinterpret_cast<const void*>(direct<double>);
  return launchFunction(function, {static_cast<unsigned>(blocks), kThreads}, &parameter,
                        {{}, execution.device, execution.stream});
}

}  // namespace switchblas
