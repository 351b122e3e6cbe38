#include "tests/methods/cpu_steps.hpp"
#include "tests/support/catch.hpp"

namespace switchblas::test {
namespace {

constexpr Plan kSymmetric{.kernel = kByProducts, .method = MethodId::symmetric};

Problem squareOf(int64_t side, int64_t k, Form form, bool conjugates) {
  const bool turnsA = GENERATE(false, true);
  return {.m = side,
          .n = side,
          .k = k,
          .scratchLimit = GENERATE(kDefaultScratchLimit, int64_t{5} << 20),
          .input = DataType::f64,
          .output = DataType::f64,
          .layout = layoutOf(turnsA, !turnsA),
          .form = form,
          .conjugated = conjugatedOf(conjugates && turnsA, conjugates && !turnsA)};
}

TEST_CASE("Half of X times its own transpose gives all of it", "[methods][symmetric]") {
  const int kind = GENERATE(range(0, 5));
  const Form form = kind < 3 ? Form::real : Form::complex;
  Problem p = squareOf(form == Form::real ? 700 : 300, 3, form, kind == 4);
  p.batch = 2;
  p.pointerArrays = kind == 1;
  CAPTURE(toString(p), p.scratchLimit);
  const HostMatrix x(storedA(p), p, 1);
  const HostMatrix c(storedC(p), p, 2);
  const HostMatrix expected(storedC(p), p, 2);
  Call call{
      p,
      {x.matrix(), x.matrix(), expected.matrix(), expected.matrix(), {2}, {kind < 2 ? 0 : -1.0}},
      kind == 3 ? 1.0 : 0};
  if (kind == 2)
    call.operands.bias = {c.values().data() + c.values().size() - p.m, 0, DataType::f64};
  multiplyByDefinition(call);

  call.operands.c = call.operands.d = c.matrix();
  runOnCpu(call, kSymmetric, kFolds);
  CHECK(call.problem.operation == Operation::gram);
  CHECK((c.values() == expected.values()));
}

TEST_CASE("SYRK and HERK update one triangle, and leave the other", "[methods][symmetric]") {
  const int kind = GENERATE(0, 1, 2);
  const int64_t parts = kind == 0 ? 1 : 2;
  const auto [side, k] =
      GENERATE_COPY(table<int64_t, int64_t>({{600 / parts, 3}, {5, 0}, {9, 20000}}));
  Problem p = squareOf(side, k, kind == 0 ? Form::real : Form::complex, kind == 2);
  p.triangle = GENERATE(Triangle::lower, Triangle::upper);
  CAPTURE(toString(p), p.scratchLimit, p.triangle);
  const HostMatrix a(storedA(p), p, 1);
  const HostMatrix b(storedB(p), p, 2);
  const HostMatrix c(storedC(p), p, 3);
  const HostMatrix whole(storedC(p), p, 3);
  Call call{
      p, {a.matrix(), b.matrix(), whole.matrix(), whole.matrix(), {2}, {3}}, kind > 0 ? 1.0 : 0};
  multiplyByDefinition(call);
  std::vector<double> expected = c.values();
  for (int64_t i = 0; i < parts * side * side; ++i) {
    const int64_t row = i / parts % side;
    const int64_t column = i / parts / side;
    if (p.triangle == Triangle::lower ? row < column : row > column) continue;
    const auto index = static_cast<size_t>(parts * (row + column * c.matrix().ld) + i % parts);
    expected[index] = kind == 2 && row == column && i % 2 == 1 ? 0 : whole.values()[index];
  }

  call.problem.operation = Operation::syrk;
  call.operands.c = call.operands.d = c.matrix();
  runOnCpu(call, kSymmetric, kFolds);
  CHECK((c.values() == expected));
}

TEST_CASE("Copies of a triangle's operands come in square panels", "[methods][symmetric]") {
  Problem p{.m = 1100,
            .n = 1100,
            .k = 40,
            .scratchLimit = 400 << 10,
            .input = DataType::f64,
            .output = DataType::f64,
            .layout = Layout::tn};
  const HostMatrix x(storedA(p), p, 1);
  const HostMatrix c(storedC(p), p, 2);
  const HostMatrix expected(storedC(p), p, 2);
  Call call{p, {x.matrix(), x.matrix(), expected.matrix(), expected.matrix()}};
  multiplyByDefinition(call);
  call.operands.c = call.operands.d = c.matrix();
  CHECK(runOnCpu(call, kSymmetric, kFolds).kernels == 6);
  CHECK((c.values() == expected.values()));
}

}  // namespace
}  // namespace switchblas::test
