// Hard data through both plans of the complex method. With k contiguous, a complex operand is a
// real one of twice the depth, so the real kernels' data serve.
#include <cmath>
#include <limits>

#include "kernels/catalogue.hpp"
#include "tests/support/catch.hpp"
#include "tools/harness/data_kinds.hpp"
#include "tools/harness/plan_runner.hpp"

namespace switchblas::test {
namespace {

template <class T>
struct ComplexResult {
  Problem real;  // of the operands' parts
  std::vector<T> a;
  std::vector<T> b;
  std::vector<T> d;

  T at(int64_t row, int64_t column, int part) const {
    return d[2 * (row + column * real.m) + part];
  }

  bool isRight(int64_t row, int64_t column, int part) const {
    long double sum = 0;
    long double magnitude = 0;
    for (int64_t i = 0; i < real.k; ++i) {
      const long double sign = part == 0 && i % 2 == 1 ? -1 : 1;
      const long double term = sign * a[row * real.k + (i ^ part)] * b[column * real.k + i];
      sum += term;
      magnitude += std::fabs(term);
    }
    const T found = at(row, column, part);
    if (!std::isfinite(sum)) return found == sum || (std::isnan(found) && std::isnan(sum));
    using Limits = std::numeric_limits<T>;
    return std::fabs(found - sum) <=
           (real.k + 16) * (Limits::epsilon() * magnitude + 4 * Limits::denorm_min());
  }

  bool equalsTwin(int64_t row, int64_t column, int part, const harness::HardData& data) const {
    const T own = at(row, column, part);
    const T twin = at(data.twinOf(row, false), data.twinOf(column, true), part);
    return std::isnan(own) ? std::isnan(twin)
                           : own == twin && std::signbit(own) == std::signbit(twin);
  }
};

TEMPLATE_TEST_CASE("Complex products are right on hard data, and equal rows equal", "[complex]",
                   float, double) {
  const harness::Gpu gpu;
  const harness::PlanRunner runner(gpu);
  Problem problem{.m = 93, .n = 61, .k = 75, .layout = Layout::tn, .form = Form::complex};
  setShapeType(problem, sizeof(TestType) == 4 ? "f32" : "f64");
  setTightAlignments(problem);
  Problem real = problem;
  real.form = Form::real;
  real.k *= 2;
  const auto bufferOf = [](int64_t parts) {
    return harness::DeviceBuffer(parts * int64_t{sizeof(TestType)});
  };
  const auto a = bufferOf(real.m * real.k), b = bufferOf(real.n * real.k),
             d = bufferOf(2 * real.m * real.n);
  const std::vector<Candidate> plans = runner.selector().rank(problem, kernelSpecs().size());
  REQUIRE(plans.size() >= 2);

  for (size_t index = 0; index < 2 * harness::kDataKindNames.size(); ++index) {
    const harness::HardData data{static_cast<harness::DataKind>(index / 2),
                                 index % 2 == 0 ? harness::Holder::a : harness::Holder::b, 20, 63,
                                 index};
    fillInputs(gpu, real, {{a.data(), real.k}, {b.data(), real.k}}, data);
    for (const Candidate& candidate : plans) {
      const Matrix c{d.data(), problem.m};
      fillPeriodic(gpu, {d.data(), 2 * real.m}, {2 * real.m, real.n}, 1, real.output);
      runner.contender(problem,
                       candidate.plan)({{a.data(), problem.k}, {b.data(), problem.k}, c, c});
      const ComplexResult<TestType> result{real, gpu.download<TestType>(a.data(), real.m * real.k),
                                           gpu.download<TestType>(b.data(), real.n * real.k),
                                           gpu.download<TestType>(d.data(), 2 * real.m * real.n)};
      int wrong = 0;
      int unequal = 0;
      for (int64_t i = 0; i < 2 * real.m * real.n; ++i) {
        const int64_t row = i / 2 % real.m, column = i / 2 / real.m;
        const auto part = static_cast<int>(i % 2);
        wrong += !result.isRight(row, column, part);
        unequal += !result.equalsTwin(row, column, part, data);
      }
      CAPTURE(harness::kDataKindNames[index / 2], index % 2,
              toString(candidate.plan, kernelSpecs()));
      CHECK(wrong == 0);
      CHECK(unequal == 0);
    }
  }
}

}  // namespace
}  // namespace switchblas::test
