// The direct method: one kernel of the catalogue multiplies. Operands that it cannot read in place
// are repacked before it.
#include "methods/panels.hpp"

namespace switchblas {
namespace {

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

void repackWhereNeeded(GemmArgs& args, const Recipe& recipe, Copies copies, Steps& steps) {
  const ScratchLayout& layout = recipe.scratch;
  if (layout.copyBytesA + layout.copyBytesB == 0) return;
  Problem& panel = args.problem;
  if (recipe.spec->turnsB) panel.layout = layoutOf(transposesA(panel.layout), false);
  Repack repack{panel};
  if (layout.copyBytesA > 0) repack.a = redirect(args.operands.a, storedA(panel), copies.a, panel);
  if (layout.copyBytesB > 0) repack.b = redirect(args.operands.b, storedB(panel), copies.b, panel);
  repack.b.transposes = recipe.spec->turnsB;
  if (copies.reusesA) repack.a = {};
  if (repack.a.batch + repack.b.batch > 0) steps.pass(repack);
}

void expandDirect(const Call& call, const Recipe& recipe, Steps& steps) {
  expandInPanels(call, recipe, repackWhereNeeded, steps);
}

}  // namespace

constinit const Method kDirectMethod{isGemmOf<Form::real>, whyPanelsAreIllegal, expandDirect};

}  // namespace switchblas
