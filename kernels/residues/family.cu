// Start here for the residues family: its two entries in the catalogue, and the launches of each
// stage that core/residue_step.hpp lists. Every kernel after the survey obeys its Verdict, so the
// host waits for nothing.
#include "kernels/passes/passes.hpp"
#include "kernels/residues/convert.cuh"
#include "kernels/residues/fallback.cuh"
#include "kernels/residues/multiply.cuh"
#include "kernels/residues/rebuild.cuh"
#include "kernels/residues/survey.cuh"

namespace switchblas {
namespace residues {

// Profilers show a kernel's symbol, so these have the names of the entries.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" __global__ void __launch_bounds__(kProduct.threads(), 1)
    sm90_residues_f64_128x256x128_s4_c2(const __grid_constant__ ResidueStep step,
                                        const __grid_constant__ ProductWork work) {
  multiplyPlanes<1>(step, work);
}

extern "C" __global__ void __launch_bounds__(kProduct.threads(), 1)
    sm90_residues_c64_128x256x128_s4_c2(const __grid_constant__ ResidueStep step,
                                        const __grid_constant__ ProductWork work) {
  multiplyPlanes<2>(step, work);
}
// NOLINTEND(readability-identifier-naming)

namespace {

const void* productKernel(int parts) {
  return reinterpret_cast<const void*>(parts == 1 ? sm90_residues_f64_128x256x128_s4_c2
                                                  : sm90_residues_c64_128x256x128_s4_c2);
}

KernelSpec specOfProduct(Form form) {
  static_assert(kProduct.stages() == 4);
  return {.family = "residues",
          .minSm = 90,
          .maxSm = 90,
          .form = form,
          .input = DataType::f64,
          .arithmetic = Arithmetic::residues,
          .tile = {kProduct.m, kProduct.n, kProduct.k()},
          .stages = kProduct.stages(),
          .cluster = kProduct.cluster,
          .threads = kProduct.threads(),
          .sharedBytes = sizeof(wgmma::Shared<kProduct>),
          .limits = {kLongestLine, kLongestLine, kLongestLine},
          .tensorFlopsPerCycle = 4096,
          .persistent = true};
}

template <int kParts>
class Launches {
 public:
  Launches(const ResidueStep& step, const Execution& execution)
      : step_(step), launch_{step.whole, execution.device, execution.stream} {}

  cudaError_t run() const {
    const Panel& panel = step_.panel;
    const auto& [rows, columns] = panel.sides;
    switch (step_.stage) {
      case Stage::survey:
        return survey();
      case Stage::convert:
        return pass(convertLines<kParts>,
                    blocksToConvert(rows, kParts) + blocksToConvert(columns, kParts), panel.steps(),
                    panel.batches, kPassThreads / kParts);
      case Stage::multiply:
        return multiply();
      case Stage::rebuild:
        return pass(rebuildElements<kParts>, ceilDiv(rows.count, kRowsToRebuild),
                    ceilDiv(columns.count, kPatchColumns), panel.batches);
      case Stage::fallBack:
        return fallBack();
    }
    return cudaErrorInvalidValue;
  }

 private:
  cudaError_t pass(void (*kernel)(ResidueStep), int64_t x, int y = 1, int z = 1,
                   unsigned threads = kPassThreads) const {
    void* parameter = const_cast<ResidueStep*>(&step_);
    const dim3 blocks(static_cast<unsigned>(x), static_cast<unsigned>(y), static_cast<unsigned>(z));
    return launchFunction(reinterpret_cast<const void*>(kernel), {blocks, threads}, &parameter,
                          launch_);
  }

  cudaError_t survey() const {
    constexpr int64_t kMostSlicesOfSample = 32;
    const int64_t k = step_.whole.problem.k;
    cudaError_t error =
        pass(measureLines<kParts>, ceilDiv(step_.notes, kLinesOfBlock), segmentsOf(k));
    if (error != cudaSuccess) return error;
    error = pass(noteLines<kParts>,
                 ceilDiv(std::max<int64_t>(step_.notes, int64_t{kParts} * kSamples), kPassThreads));
    if (error == cudaSuccess && step_.fixedModuli == 0) {
      error = pass(multiplySample<kParts>, std::min(ceilDiv(k, kStepDepth), kMostSlicesOfSample),
                   kSampleSquares);
    }
    return error == cudaSuccess ? pass(giveVerdict<kParts>, 1, 1, 1, kVerdictThreads) : error;
  }

  cudaError_t multiply() const {
    static const Kernel kernel{productKernel(kParts)};
    const Panel& panel = step_.panel;
    const KernelSpec spec = specOfProduct(Form::real);
    Problem planes{.m = panel.sides[0].count,
                   .n = panel.sides[1].count,
                   .k = panel.depth,
                   .operation = panel.isTriangle ? Operation::lowerTiles : Operation::gemm};
    ProductWork work;
    for (int i = 0; i < kCounts; ++i) {
      planes.batch = panel.slabOf(planesOf(fewestModuli(kParts) + i, kParts), 0);
      work.ofCount[i] = makeSchedule(planes, spec, {.band = step_.band});
    }
    // Each cluster has a first item, whatever the count.
    const int items = work.ofCount[0].workCount;
    const int clusters = std::min(items, tilesPerWave(spec, launch_.device));
    if (items > clusters && panel.steps() > spec.stages) {
      work.tileCounter = tma::counterFor(launch_.stream);
    }
    void* parameters[] = {const_cast<ResidueStep*>(&step_), &work};
    return launchKernel(kernel,
                        {.blocks = static_cast<unsigned>(clusters * spec.cluster.size()),
                         .threads = static_cast<unsigned>(spec.threads),
                         .sharedBytes = spec.sharedBytes,
                         .clusterSize = spec.cluster.size()},
                        parameters, launch_);
  }

  cudaError_t fallBack() const {
    static const Kernel kernel{reinterpret_cast<const void*>(multiplyRefused<kParts>)};
    Problem ofParts = step_.whole.problem;
    ofParts.m *= kParts;
    ofParts.n *= kParts;
    const KernelSpec spec{.tile = {kFallback.m, kFallback.n, kFallback.stage().k()},
                          .persistent = true};
    Schedule schedule = makeSchedule(ofParts, spec, {});
    void* parameters[] = {const_cast<ResidueStep*>(&step_), &schedule};
    return launchKernel(
        kernel,
        {.blocks = static_cast<unsigned>(std::min(schedule.workCount, launch_.device.smCount)),
         .threads = kFallback.threads(),
         .sharedBytes = sizeof(FallbackShared)},
        parameters, launch_);
  }

  const ResidueStep& step_;
  Launch launch_;
};

}  // namespace
}  // namespace residues

void SWITCHBLAS_APPEND_SHARD(Catalogue& catalogue) {
  using namespace residues;
  catalogue.add(named(specOfProduct(Form::real)), productKernel(1), nullptr);
  catalogue.add(named(specOfProduct(Form::complex)), productKernel(2), nullptr);
}

cudaError_t launchPass(const RunResidues& pass, const Execution& execution) {
  return pass.step.whole.problem.form == Form::complex
             ? residues::Launches<2>(pass.step, execution).run()
             : residues::Launches<1>(pass.step, execution).run();
}

}  // namespace switchblas
