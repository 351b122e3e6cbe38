#include "core/normalise.hpp"

#include <algorithm>
#include <cmath>

#include "core/fp8_modes.hpp"
#include "core/group_table.hpp"
#include "core/one_row.hpp"
#include "core/own_transpose.hpp"

namespace switchblas {
namespace {

void turnRowIntoColumn(Call& call) {
  Problem& problem = call.problem;
  Operands& operands = call.operands;
  transpose(call);
  if (!transposesB(problem.layout) || operands.b.ld == 1) {
    problem.layout = layoutOf(transposesA(problem.layout), false);
    operands.b = asColumn(operands.b, problem.k);
  }
  operands.c = asColumn(operands.c, problem.m);
  operands.d = asColumn(operands.d, problem.m);
}

Scaling scalingOf(const Scale& a, const Scale& b) {
  if (!a.inBlocks) return a.isVector ? Scaling::vector : Scaling::tensor;
  if (a.isVector && b.isVector) return Scaling::blocks;
  return a.isVector ? Scaling::squaresOfB : Scaling::squaresOfA;
}

bool isInPlace(const Operands& o) {
  return o.c.data == o.d.data && o.c.ld == o.d.ld && o.c.batchStride == o.d.batchStride;
}

Normalised normaliseProduct(Problem& problem, Operands& o, bool alphaIsReal, bool betaIsReal) {
  const bool isWanted = problem.k > 0 && !(alphaIsReal && o.alpha.isKnownToBe(0));
  const bool hasInputs = o.a.data != nullptr && o.b.data != nullptr;
  // An alpha on the device may turn out to be 0, which makes null inputs legal.
  if (isWanted && !hasInputs && o.alpha.onDevice == nullptr) return Normalised::lacksInputs;
  if (!isWanted || !hasInputs) {
    problem.k = 0;
    o.alpha = {};
    o.a.data = o.b.data = nullptr;
    o.scaleA = o.scaleB = {};
  }
  if (problem.form == Form::real) problem.conjugated = Conjugated::neither;
  if (problem.operation == Operation::trsm) o.beta = {};
  problem.readsC = !(betaIsReal && o.beta.isKnownToBe(0));
  problem.epilogue = epilogueOf(o.bias.data != nullptr, o.activation);
  problem.scaling = scalingOf(o.scaleA, o.scaleB);
  problem.fp8Output = o.fp8Output.format;
  setAlignments(problem, o);
  const bool keepsD = problem.k == 0 && betaIsReal && o.beta.isKnownToBe(1) && isInPlace(o) &&
                      problem.epilogue == EpilogueKind::none &&
                      problem.fp8Output == Fp8Format::none;
  return keepsD ? Normalised::changesNothing : Normalised::hasWork;
}

bool hasMirroredSums(const Problem& problem, const Operands& o) {
  const bool scalesAlike =
      problem.scaling == Scaling::tensor || (o.scaleB.isVector && o.scaleA.data == o.scaleB.data);
  // Mixed FP8 types read the same bytes as two matrices.
  return problem.k > 0 && isGram(problem, o.a, o.b) && fp8ModeOf(problem) == Fp8Mode::plain &&
         scalesAlike && problem.input != DataType::e4m3E5m2 && problem.input != DataType::e5m2E4m3;
}

void alignGroups(Call& call) {
  Problem& problem = call.problem;
  const bool fit = grouped::fitsTables(call.groups, problem.scratchLimit);
  problem.alignA = problem.alignB =
      static_cast<uint8_t>(fit ? kFullAlignment : sizeOf(problem.input));
}

// The largest group is first.
Problem summaryOf(std::span<const Group> groups) {
  const Problem& largest = groups.front().problem;
  Problem summary = largest;
  summary.form = Form::grouped;
  summary.batch = 0;
  double flops = 0;
  for (const auto& [problem, operands] : groups) {
    summary.batch += problem.batch;
    flops += flopsOf(problem);
  }
  if (flops == 0) return summary;
  summary.n = 1;
  summary.n = std::llround(std::ceil(flops / flopsOf(summary)));
  return summary;
}

Normalised normaliseGroups(Call& call) {
  size_t kept = 0;
  for (Group& group : call.groups) {
    const Normalised result = normaliseProduct(group.problem, group.operands, true, true);
    if (result == Normalised::lacksInputs) return result;
    call.lacksProduct |= group.problem.k == 0;
    if (result == Normalised::changesNothing) continue;
    call.staysHere |= isTimesOwnTranspose(group.problem, group.operands.a, group.operands.b) ||
                      mayListGrams(group.problem, group.operands);
    if (Group& place = call.groups[kept++]; &place != &group) place = group;
  }
  if (kept == 0) return Normalised::changesNothing;
  call.groups = call.groups.first(kept);
  std::iter_swap(call.groups.begin(),
                 std::ranges::max_element(
                     call.groups, {}, [](const Group& group) { return flopsOf(group.problem); }));
  call.problem = summaryOf(call.groups);
  alignGroups(call);
  return Normalised::hasWork;
}

}  // namespace

Normalised normalise(Call& call, bool isPinned) {
  Problem& problem = call.problem;
  if (problem.form == Form::grouped) return normaliseGroups(call);
  if (isOneRow(problem) && call.operands.c.ld == 1 && call.operands.d.ld == 1 && !isPinned &&
      problem.invariance == Invariance::withinProduct) {
    turnRowIntoColumn(call);
  }
  const Normalised result =
      normaliseProduct(problem, call.operands, call.imaginaryAlpha == 0, call.imaginaryBeta == 0);
  call.staysHere |= isTimesOwnTranspose(problem, call.operands.a, call.operands.b);
  if (hasMirroredSums(problem, call.operands)) problem.operation = Operation::gram;
  call.lacksProduct = problem.k == 0;
  return result;
}

void limitScratch(Call& call, int64_t bytes) {
  call.problem.scratchLimit = bytes;
  if (call.problem.form == Form::grouped) alignGroups(call);
}

void transpose(Call& call) {
  using enum DataType;
  Problem& problem = call.problem;
  std::swap(problem.m, problem.n);
  problem.layout = layoutOf(!transposesB(problem.layout), !transposesA(problem.layout));
  problem.conjugated =
      conjugatedOf(conjugatesB(problem.conjugated), conjugatesA(problem.conjugated));
  if (problem.input == e4m3E5m2 || problem.input == e5m2E4m3) {
    problem.input = problem.input == e4m3E5m2 ? e5m2E4m3 : e4m3E5m2;
  }
  std::swap(call.operands.a, call.operands.b);
  std::swap(call.operands.scaleA, call.operands.scaleB);
  call.operands.bias.perColumn = !call.operands.bias.perColumn;
}

Matrix asColumn(Matrix vector, int64_t length) {
  vector.ld = roundUp(length, kFullAlignment);
  return vector;
}

}  // namespace switchblas
