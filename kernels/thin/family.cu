// Enters the thin complex kernels into the catalogue. launch.cpp launches them, as a pass.
#include "kernels/thin/gate.cuh"
#include "kernels/thin/vector.cuh"

namespace switchblas {
namespace thin {

template <Config kConfig>
__device__ void multiply(const ComplexProduct& product, [[maybe_unused]] int lines) {
  if constexpr (kConfig.isVector()) {
    multiplyVector<kConfig>(product, lines);
  } else {
    Gate<kConfig>(product).run();
  }
}

#define SWITCHBLAS_ENTRY "kernels/thin/entry.cuh"
#include "thin_kernels.inc"

}  // namespace thin

void SWITCHBLAS_APPEND_SHARD(Catalogue& catalogue) {
#define SWITCHBLAS_ADD(name, config) \
  catalogue.add(describe(config), reinterpret_cast<const void*>(thin::name), nullptr);
  SWITCHBLAS_EACH_KERNEL(SWITCHBLAS_ADD)
}

}  // namespace switchblas
