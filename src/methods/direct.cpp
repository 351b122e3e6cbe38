// The direct method: one kernel of the catalogue multiplies. Operands that it cannot read in place
// are repacked before it, and a split k may be added up after it. If the copies would pass the
// scratch limit, all three run panel by panel.
#include <algorithm>

#include "methods/method.hpp"

namespace switchblas {
namespace {

void moveToPanel(Operands& operands, Origin origin, const Problem& problem) {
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
void expandPanel(GemmArgs& args, const Recipe& recipe, char* copyA, bool reusesA, Steps& steps) {
  const KernelSpec& spec = *recipe.spec;
  const ScratchLayout& layout = recipe.scratch;
  Problem& panel = args.problem;
  char* const copyB = copyA + layout.copyBytesA;
  args.partials = copyB + layout.copyBytesB;
  if (hasSchedule(spec)) args.schedule = makeSchedule(panel, spec, recipe.plan);
  if (spec.turnsB) panel.layout = layoutOf(transposesA(panel.layout), false);

  if (layout.copyBytesA + layout.copyBytesB > 0) {
    Repack repack{panel};
    if (layout.copyBytesA > 0) repack.a = redirect(args.operands.a, storedA(panel), copyA, panel);
    if (layout.copyBytesB > 0) repack.b = redirect(args.operands.b, storedB(panel), copyB, panel);
    repack.b.transposes = spec.turnsB;
    if (reusesA) repack.a = {};
    if (repack.a.batch + repack.b.batch > 0) steps.pass(repack);
  }
  steps.kernel(recipe.plan, args);
  if (layout.partialBytes == 0) return;
  const Problem largest{layout.panelM, layout.panelN, panel.k, layout.panelBatch};
  steps.pass(Reduce{args, makeSchedule(largest, spec, recipe.plan)});
}

void expandDirect(const Call& call, const Recipe& recipe, Steps& steps) {
  const Problem& problem = call.problem;
  const ScratchLayout& layout = recipe.scratch;
  auto* const scratch = static_cast<char*>(steps.scratch(layout.bytes()));
  if (float* const amax = call.operands.fp8Output.amax) steps.pass(ClearAmax{amax});
  for (int64_t batch = 0; batch < problem.batch; batch += layout.panelBatch) {
    for (int64_t row = 0; row < problem.m; row += layout.panelM) {
      for (int64_t column = 0; column < problem.n; column += layout.panelN) {
        GemmArgs args{problem, call.operands};
        if (row + column + batch > 0) moveToPanel(args.operands, {row, column, batch}, problem);
        args.problem.m = std::min(layout.panelM, problem.m - row);
        args.problem.n = std::min(layout.panelN, problem.n - column);
        args.problem.batch = std::min(layout.panelBatch, problem.batch - batch);
        expandPanel(args, recipe, scratch, column > 0, steps);
      }
    }
  }
}

std::string_view whyDirectIsIllegal(const Plan& plan, const Problem&) {
  return plan.hasKernel() ? "" : "no kernel is named";
}

}  // namespace

constinit const Method kDirectMethod{Form::real, whyDirectIsIllegal, expandDirect};

}  // namespace switchblas
