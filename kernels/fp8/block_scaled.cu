// The wgmma kernel with scales that change along k. It has one tile and never splits k.
#include "kernels/fp8/fp8.hpp"
#include "kernels/wgmma/kernel.cuh"

namespace switchblas::fp8 {
namespace {

using wgmma::BlockScaling;

template <DataType kInput, BlockScaling kScaling>
struct Tiling {
  static constexpr wgmma::Config value{
      .input = kInput, .m = 128, .n = 128, .cluster = {2, 1}, .blockScaling = kScaling};
};

template <class C>
cudaError_t launchAs(GemmArgs args, const Execution& execution) {
  constexpr wgmma::Config kConfig = C::value;
  static const Kernel kernel{reinterpret_cast<const void*>(wgmma::gemm<C>)};
  const KernelSpec spec = wgmma::specOf(kConfig, sizeof(wgmma::Shared<C::value>));
  args.schedule = makeSchedule(args.problem, spec, {}, execution.device);
  return wgmma::launchWithMaps(kConfig, kernel, spec, {args, execution.device, execution.stream});
}

template <DataType kInput>
cudaError_t launchFor(const GemmArgs& args, const Execution& execution) {
  return args.operands.scaleB.isVector
             ? launchAs<Tiling<kInput, BlockScaling::vectorOfB>>(args, execution)
             : launchAs<Tiling<kInput, BlockScaling::squaresOfB>>(args, execution);
}

}  // namespace

cudaError_t launchBlockScaled(const Problem& problem, const Operands& operands,
                              const Execution& execution) {
  const GemmArgs args{problem, operands};
  if (problem.input == DataType::e4m3E5m2) return launchFor<DataType::e4m3E5m2>(args, execution);
  if (problem.input == DataType::e5m2E4m3) return launchFor<DataType::e5m2E4m3>(args, execution);
  return launchFor<DataType::e4m3>(args, execution);
}

}  // namespace switchblas::fp8
