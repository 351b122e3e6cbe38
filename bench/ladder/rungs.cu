#include "bench/ladder/1_naive.cuh"
#include "bench/ladder/2_coalesced.cuh"
#include "bench/ladder/3_shared_memory.cuh"
#include "bench/ladder/4_thread_tiles.cuh"
#include "bench/ladder/5_vector_loads.cuh"
#include "bench/ladder/6_warp_tiles.cuh"
#include "bench/ladder/rungs.hpp"

namespace switchblas::ladder {
namespace {

template <class T>
ColumnMajor<T> viewOf(const Matrix& matrix) {
  return {static_cast<T*>(const_cast<void*>(matrix.data)) + matrix.offset,
          static_cast<int>(matrix.ld)};
}

void launch(const Step& step, const Problem& problem, const Operands& operands,
            cudaStream_t stream) {
  const Product product{viewOf<const float>(operands.a), viewOf<const float>(operands.b),
                        viewOf<float>(operands.d), static_cast<int>(problem.k)};
  const dim3 blocks(problem.m / step.tile, problem.n / step.tile);
  step.kernel<<<blocks, step.threads, 0, stream>>>(product);
  harness::check(cudaGetLastError(), step.name);
}

}  // namespace

std::vector<Rung> ownRungs(const harness::Gpu& gpu, const Problem& problem) {
  std::vector<Rung> rungs;
  for (const Step& step : {naive::step(), coalesced::step(), shared_memory::step(),
                           thread_tiles::step(), vector_loads::step(), warp_tiles::step()}) {
    rungs.push_back({step.name, [step, problem, stream = gpu.stream()](const Operands& operands) {
                       launch(step, problem, operands, stream);
                     }});
  }
  return rungs;
}

}  // namespace switchblas::ladder
