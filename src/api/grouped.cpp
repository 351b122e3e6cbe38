#include "api/grouped.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "runtime/cublas/handle.hpp"

namespace switchblas {
namespace {

bool lacksDescriptions(const GroupedRequest& r) {
  return r.transa == nullptr || r.transb == nullptr ||
         std::ranges::any_of(std::array{r.m, r.n, r.k, r.lda, r.ldb, r.ldc, r.matrices},
                             &Sizes::isNull);
}

// Without its scalars. `first` counts the matrices of the groups before it.
GemmRequest requestOfGroup(const GroupedRequest& r, int64_t group, int64_t first) {
  const auto from = [first](const void* array) -> const void* {
    return array == nullptr ? nullptr : static_cast<const void* const*>(array) + first;
  };
  return {.transa = r.transa[group],
          .transb = r.transb[group],
          .m = r.m[group],
          .n = r.n[group],
          .k = r.k[group],
          .a = {from(r.a), r.lda[group]},
          .b = {from(r.b), r.ldb[group]},
          .c = {from(r.c), r.ldc[group]},
          .types = r.types,
          .batch = {r.matrices[group], true}};
}

}  // namespace

Outcome serve(ThreadState& thread, cublasHandle_t handle, const GroupedRequest& request) {
  if (request.count < 0) return Outcome::invalid("a negative size");
  if (request.count > 0 && lacksDescriptions(request)) return Outcome::invalid("an array is null");
  std::vector<Group> groups;
  std::vector<int64_t> numbers;  // that these groups have in the call
  groups.reserve(static_cast<size_t>(request.count));
  numbers.reserve(groups.capacity());
  double flops = 0;
  for (int64_t number = 0, first = 0; number < request.count; first += request.matrices[number++]) {
    const GemmRequest one = requestOfGroup(request, number, first);
    if (const char* why = whyShapeIsInvalid(one)) return Outcome::invalid(why);
    if (one.m == 0 || one.n == 0 || one.batch.count == 0) continue;
    groups.push_back({shapeOf(one), {.a = one.a, .b = one.b, .c = one.c, .d = one.c}});
    numbers.push_back(number);
    flops += flopsOf(groups.back().problem, request.types);
  }

  Call typed;
  if (const char* why = setTypes(typed, request.types)) return Outcome::declined(why, flops);
  if (typed.problem.form == Form::complex) return Outcome::declined("complex types", flops);
  if (typed.problem.input == DataType::i8) return Outcome::declined("grouped int8", flops);
  if (groups.empty()) return Outcome::nothingToDo();
  if (request.alpha == nullptr || request.beta == nullptr || request.c == nullptr) {
    return Outcome::invalid("alpha, beta or the result is null");
  }
  HandleState state;
  if (const cublasStatus_t status = readHandle(handle, state); status != CUBLAS_STATUS_SUCCESS) {
    return Outcome::failed(status, "cuBLAS does not know the handle");
  }
  if (state.pointerMode == CUBLAS_POINTER_MODE_DEVICE) {
    return Outcome::declined("grouped, with scalars on the device", flops);
  }

  if (typed.problem.input == DataType::f64 && controlsFp64Emulation(handle)) {
    return Outcome::declined(kFp64EmulationReason, flops);
  }
  const Precision precision = precisionOf(typed.problem.input, request.types.compute,
                                          state.mathMode, thread.board->settings());
  for (size_t i = 0; i < groups.size(); ++i) {
    auto& [problem, operands] = groups[i];
    problem.input = typed.problem.input;
    problem.output = typed.problem.output;
    problem.precision = precision;
    operands.scalarType = typed.operands.scalarType;
    const int64_t offset = numbers[i] * sizeOf(operands.scalarType);
    setScalars(typed, static_cast<const char*>(request.alpha) + offset,
               static_cast<const char*>(request.beta) + offset, false);
    operands.alpha = typed.operands.alpha;
    operands.beta = typed.operands.beta;
  }
  Call call{.problem = {.form = Form::grouped}, .groups = groups, .smTarget = state.smTarget};
  return dispatch(call, state.stream, workspaceOf(handle, state.stream), thread);
}

}  // namespace switchblas
