// The pre-pass of a complex panel. Its blocks are, in order: squares of op(A), squares of op(B),
// and shares of C.
#include <algorithm>

#include "kernels/complex/number.cuh"
#include "kernels/passes/passes.hpp"
#include "kernels/ptx/grid.cuh"

namespace switchblas {
namespace {

constexpr int kThreads = 256;
constexpr int kSquare = 32;
constexpr int kStride = kThreads / kSquare;
constexpr int kBlocksOfCPerSm = 8;

// One operand as lines along k: the rows of op(A), or the columns of op(B). The scratch limit keeps
// its sizes below 2^31.
struct Job {
  Matrix source;
  ComplexCopy target;
  int lines = 0;
  bool kMajor = false;  // in the source
  bool conjugates = false;
  int blocks = 0;
};

Job jobOf(const Matrix& source, const ComplexCopy& target, int64_t lines, int64_t k, bool kMajor,
          bool conjugates) {
  if (target.count == 0) return {};
  const auto blocks =
      static_cast<int>(ceilDiv(lines, kSquare) * ceilDiv(k, kSquare) * target.count);
  return {source, target, static_cast<int>(lines), kMajor, conjugates, blocks};
}

// Calls `write(start of the copy, line, k, value)` for each element of a square, with neighbouring
// threads along k.
template <class T, class Write>
__device__ void copySquare(const Job& job, int block, const Problem& problem,
                           Complex<T> (&square)[kSquare][kSquare + 1], Write write) {
  const auto k = static_cast<int>(problem.k);
  const int squaresAlongK = ceilDiv(k, kSquare);
  const int squaresOfLines = ceilDiv(job.lines, kSquare);
  const int firstK = block % squaresAlongK * kSquare;
  const int firstLine = block / squaresAlongK % squaresOfLines * kSquare;
  const int batch = block / squaresAlongK / squaresOfLines;
  const auto along = static_cast<int>(threadIdx.x % kSquare);
  const auto across = static_cast<int>(threadIdx.x / kSquare);

  const Complex<T>* source = batchOf<Complex<T>>(job.source, batch, problem);
  const int row = (job.kMajor ? firstK : firstLine) + along;
  const int column = (job.kMajor ? firstLine : firstK) + across;
  const int rows = job.kMajor ? k : job.lines;
  const int columns = job.kMajor ? job.lines : k;
  Complex<T> values[kSquare / kStride];
#pragma unroll
  for (int i = 0; i < kSquare; i += kStride) {
    const bool inside = row < rows && column + i < columns;
    values[i / kStride] = inside ? source[row + (column + i) * job.source.ld] : Complex<T>{};
  }
#pragma unroll
  for (int i = 0; i < kSquare; i += kStride) {
    (job.kMajor ? square[across + i][along] : square[along][across + i]) = values[i / kStride];
  }
  ptx::syncBlock();

  T* const target = static_cast<T*>(job.target.data) + batch * job.target.batchStride;
  if (problem.pointerArrays && firstK + firstLine + threadIdx.x == 0) {
    job.target.array[batch] = target;
  }
#pragma unroll
  for (int i = 0; i < kSquare; i += kStride) {
    const int line = firstLine + across + i;
    if (line >= job.lines || firstK + along >= k) break;
    write(target, line, firstK + along, square[across + i][along].conjugatedIf(job.conjugates));
  }
}

template <class T>
__global__ void __launch_bounds__(kThreads)
    expand(const __grid_constant__ ComplexProduct part, const __grid_constant__ Job a,
           const __grid_constant__ Job b, T* realFactors) {
  __shared__ Complex<T> square[kSquare][kSquare + 1];
  ptx::awaitPriorKernels();
  const Complex<T> alpha = valueOf<T>(part.alpha);
  const Complex<T> beta = valueOf<T>(part.beta);
  const auto block = static_cast<int>(blockIdx.x);
  if (block == 0 && threadIdx.x == 0) {
    realFactors[0] = realFactorOf(alpha.real, alpha.imaginary);
    realFactors[1] = realFactorOf(beta.real, beta.imaginary);
  }

  const int copyingBlocks = a.blocks + b.blocks;
  if (block < a.blocks) {
    copySquare(a, block, part.problem, square, [&](T* copy, int row, int k, Complex<T> value) {
      if (alpha.imaginary != 0) value = alpha * value;
      T* const upper = copy + 2 * (k + row * a.target.ld);
      storePack(upper, Pack<T, 2>{value.real, -value.imaginary});
      storePack(upper + a.target.ld, Pack<T, 2>{value.imaginary, value.real});
    });
  } else if (block < copyingBlocks) {
    copySquare(
        b, block - a.blocks, part.problem, square,
        [&](T* copy, int column, int k, Complex<T> value) {
          storePack(copy + 2 * k + column * b.target.ld, Pack<T, 2>{value.real, value.imaginary});
        });
  } else if (beta.imaginary != 0) {
    forEachOfC<T>(part, block - copyingBlocks, gridDim.x - copyingBlocks,
                  [&](Complex<T>& c, int64_t, int64_t, int64_t) { c = beta * c; });
  }
}

}  // namespace

cudaError_t launchPass(const Expand& pass, const Execution& execution) {
  const ComplexPanel& panel = pass.panel;
  ComplexProduct part = panel.part;
  const Problem& p = part.problem;
  Job a = jobOf(part.a, panel.a, p.m, p.k, transposesA(p.layout), part.conjugates.a);
  Job b = jobOf(part.b, panel.b, p.n, p.k, !transposesB(p.layout), part.conjugates.b);
  const int64_t blocksOfC =
      part.beta.isKnownToBeReal()
          ? 0
          : std::min<int64_t>(ceilDiv(p.m * p.n * p.batch, kThreads),
                              int64_t{kBlocksOfCPerSm} * execution.device.smCount);
  void* realFactors = panel.realFactors;
  void* parameters[] = {&part, &a, &b, &realFactors};
  const void* function = p.input == DataType::f32 ? reinterpret_cast<const void*>(expand<float>)
                                                  : reinterpret_cast<const void*>(expand<double>);
  return launchFunction(function,
                        {static_cast<unsigned>(a.blocks + b.blocks + blocksOfC), kThreads},
                        parameters, {{}, execution.device, execution.stream});
}

}  // namespace switchblas
