#include "methods/panels.hpp"

#include <algorithm>

namespace switchblas {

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

void expandInPanels(const Call& call, const Recipe& recipe, MakeCopies makeCopies, Steps& steps) {
  const Problem& problem = call.problem;
  const KernelSpec& spec = *recipe.spec;
  const ScratchLayout& layout = recipe.scratch;
  auto* const copyA = static_cast<char*>(steps.scratch(layout.bytes()));
  char* const copyB = copyA + layout.copyBytesA;
  const auto expandPanel = [&](Origin origin) {
    GemmArgs args{
        .problem = problem, .operands = call.operands, .partials = copyB + layout.copyBytesB};
    if (origin.row + origin.column + origin.batch > 0) moveToPanel(args.operands, origin, problem);
    args.problem.m = std::min(layout.panelM, problem.m - origin.row);
    args.problem.n = std::min(layout.panelN, problem.n - origin.column);
    args.problem.batch = std::min(layout.panelBatch, problem.batch - origin.batch);
    if (origin.row != origin.column) args.problem.operation = Operation::gemm;
    if (hasSchedule(spec)) args.schedule = makeSchedule(args.problem, spec, recipe.plan);
    makeCopies(args, recipe, {copyA, copyB, origin.column > 0}, steps);
    steps.kernel(recipe.plan, args);
    if (layout.partialBytes == 0) return;
    const Problem largest{layout.panelM, layout.panelN, problem.k, layout.panelBatch};
    steps.pass(Reduce{args, makeSchedule(largest, spec, recipe.plan)});
  };

  if (float* const amax = call.operands.fp8Output.amax) steps.pass(ClearAmax{amax});
  for (int64_t batch = 0; batch < problem.batch; batch += layout.panelBatch) {
    for (int64_t row = 0; row < problem.m; row += layout.panelM) {
      const int64_t end = problem.operation == Operation::lowerTiles ? row + 1 : problem.n;
      for (int64_t column = 0; column < end; column += layout.panelN) {
        expandPanel({row, column, batch});
      }
    }
  }
}

}  // namespace switchblas
