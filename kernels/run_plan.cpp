#include "kernels/run_plan.hpp"

#include <algorithm>

#include "kernels/catalogue.hpp"
#include "kernels/parts/launch.hpp"
#include "kernels/passes/passes.hpp"

namespace switchblas {
namespace {

// Where a panel starts in the whole problem.
struct Origin {
  int64_t row = 0;
  int64_t column = 0;
  int64_t batch = 0;
};

Matrix moved(Matrix matrix, Origin origin, bool transposed, bool pointerArrays) {
  if (transposed) std::swap(origin.row, origin.column);
  matrix.offset += origin.row + origin.column * matrix.ld;
  if (!pointerArrays) {
    matrix.offset += origin.batch * matrix.batchStride;
  } else if (matrix.data != nullptr) {
    matrix.data = static_cast<const void* const*>(matrix.data) + origin.batch;
  }
  return matrix;
}

Operands operandsOfPanel(Operands operands, Origin origin, const Problem& problem) {
  const bool arrays = problem.pointerArrays;
  operands.a =
      moved(operands.a, {origin.row, 0, origin.batch}, transposesA(problem.layout), arrays);
  operands.b =
      moved(operands.b, {0, origin.column, origin.batch}, transposesB(problem.layout), arrays);
  operands.c = moved(operands.c, origin, false, arrays);
  operands.d = moved(operands.d, origin, false, arrays);
  if (operands.scaleA.isVector) operands.scaleA.data += origin.row;
  if (operands.scaleB.isVector) operands.scaleB.data += origin.column;
  if (Bias& bias = operands.bias; bias.data != nullptr) {
    const int64_t first =
        origin.batch * bias.batchStride + (bias.perColumn ? origin.column : origin.row);
    bias.data = static_cast<const char*>(bias.data) + first * sizeOf(bias.type);
  }
  return operands;
}

// Points `matrix` at an aligned copy in `scratch`, and returns the job that fills that copy.
RepackJob redirect(Matrix& matrix, Extent stored, char* scratch, const Problem& panel) {
  const bool shared = !panel.pointerArrays && matrix.batchStride == 0;
  const int64_t ld = repackedLd(stored.rows, panel.input);
  const RepackJob job{.source = matrix,
                      .target = scratch,
                      .stored = stored,
                      .targetLd = ld,
                      .batch = shared ? 1 : panel.batch};
  matrix = {.data = scratch, .ld = ld, .batchStride = shared ? 0 : ld * stored.columns};
  return job;
}

// `reusesA` says that the copy of A from the panel before is still the right one.
cudaError_t runPanel(const Problem& panel, const Operands& operands, const Plan& plan,
                     const ScratchLayout& layout, const Execution& execution, bool reusesA) {
  const KernelSpec& spec = kernelSpecs()[static_cast<size_t>(plan.kernel)];
  char* const copyA = static_cast<char*>(execution.scratch);
  char* const copyB = copyA + layout.copyBytesA;
  GemmArgs args{.problem = panel, .operands = operands, .partials = copyB + layout.copyBytesB};
  if (hasSchedule(spec)) args.schedule = makeSchedule(panel, spec, plan);
  const Launch launch{args, execution.device, execution.stream};

  RepackJobs jobs;
  if (layout.copyBytesA > 0) jobs.a = redirect(args.operands.a, storedA(panel), copyA, panel);
  if (spec.turnsB) args.problem.layout = layoutOf(transposesA(panel.layout), false);
  if (layout.copyBytesB > 0)
    jobs.b = redirect(args.operands.b, storedB(args.problem), copyB, panel);
  jobs.b.transposes = spec.turnsB;
  if (reusesA) jobs.a = {};
  if (jobs.a.batch + jobs.b.batch > 0) {
    if (const cudaError_t error = launchRepack(jobs, launch); error != cudaSuccess) return error;
  }

  const Kernel& kernel = kernelAt(plan.kernel);
  const cudaError_t error = kernel.launch(kernel, spec, launch);
  if (error != cudaSuccess || layout.partialBytes == 0) return error;
  const Problem largest{layout.panelM, layout.panelN, panel.k, layout.panelBatch};
  return launchReduce(launch, makeSchedule(largest, spec, plan));
}

}  // namespace

RunResult runPlan(const Problem& problem, const Operands& operands, const Plan& plan,
                  const ScratchLayout& layout, const Execution& execution) {
  Problem panel = problem;
  for (int64_t batch = 0; batch < problem.batch; batch += layout.panelBatch) {
    panel.batch = std::min(layout.panelBatch, problem.batch - batch);
    for (int64_t row = 0; row < problem.m; row += layout.panelM) {
      panel.m = std::min(layout.panelM, problem.m - row);
      for (int64_t column = 0; column < problem.n; column += layout.panelN) {
        panel.n = std::min(layout.panelN, problem.n - column);
        const Operands part = operandsOfPanel(operands, {row, column, batch}, problem);
        const cudaError_t error = runPanel(panel, part, plan, layout, execution, column > 0);
        if (error != cudaSuccess) return {error, batch + row + column > 0};
      }
    }
  }
  return {};
}

}  // namespace switchblas
