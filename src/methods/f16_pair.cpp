// The f16_pair method: a pass scales each line of A and B and packs it as f16 parts, and a kernel
// of kernels/f16_pair multiplies those. That kernel keeps the operands themselves too, for the
// elements that its guard refuses.
#include "methods/panels.hpp"

namespace switchblas {
namespace {

void packOperands(GemmArgs& args, const Recipe& recipe, Copies copies, Steps& steps) {
  const Problem& panel = args.problem;
  const Schedule& schedule = args.schedule;
  const auto packedAt = [&](char* data, const Matrix& matrix, int64_t lines) -> PackedOperand {
    const bool isShared = !panel.pointerArrays && matrix.batchStride == 0;
    return {
        .data = data,
        .batchBytes = isShared ? 0 : lines * packedBytesPerLine(schedule.steps, recipe.plan.splitK),
        .lines = static_cast<int>(lines),
        .steps = schedule.steps};
  };
  args.packedA = packedAt(copies.a, args.operands.a, roundUp(panel.m, schedule.tileRows));
  args.packedB = packedAt(copies.b, args.operands.b, roundUp(panel.n, schedule.tileColumns));
  steps.pass(PackOperands{args, recipe.spec->arithmetic, copies.reusesA});
}

void expandF16Pair(const Call& call, const Recipe& recipe, Steps& steps) {
  expandInPanels(call, recipe, packOperands, steps);
}

}  // namespace

constinit const Method kF16PairMethod{isGemmOf<Form::real>, whyPanelsAreIllegal, expandF16Pair};

}  // namespace switchblas
