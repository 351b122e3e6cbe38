#include "core/typical_call.hpp"

#include <algorithm>

#include "core/integer_math.hpp"

namespace switchblas {
namespace {

// More matrices than this share groups.
constexpr int64_t kMostGroups = 1024;

Operands operandsOf(const Problem& problem) {
  const int parts = partsOf(problem);
  const auto matrix = [parts](Extent stored, int alignment, DataType type) {
    const int64_t ld = roundUp(stored.rows, std::max(1, alignment / parts / sizeOf(type)));
    return standInMatrix(ld, stored);
  };
  const Matrix c = matrix(storedC(problem), problem.alignC, problem.output);
  return {.a = matrix(storedA(problem), problem.alignA, problem.input),
          .b = matrix(storedB(problem), problem.alignB, problem.input),
          .c = c,
          .d = c,
          .beta = {problem.readsC ? 1.0 : 0.0}};
}

}  // namespace

TypicalCall::TypicalCall(const Problem& problem) : call_{problem, operandsOf(problem)} {
  // Apart, so that they are not taken for one matrix.
  call_.operands.a.data = this;
  if (problem.form != Form::grouped) return;
  Group group{problem, call_.operands};
  group.problem.form = Form::real;
  setAlignments(group.problem, group.operands);
  const int64_t count = std::min(problem.batch, kMostGroups);
  for (int64_t index = 0; index < count; ++index) {
    group.problem.batch = (problem.batch + index) / count;
    groups_.push_back(group);
  }
  call_.groups = groups_;
}

}  // namespace switchblas
