#include "methods/complex_panels.hpp"
#include "tests/methods/cpu_steps.hpp"
#include "tests/support/catch.hpp"

namespace switchblas::test {
namespace {

constexpr Plan kByPanels{.kernel = kByProducts, .method = MethodId::complex};
constexpr Plan kByOwnKernel{.kernel = kComplexKernel, .method = MethodId::complex};

Problem complexOf(Problem problem) {
  problem.input = problem.output = DataType::f64;
  problem.form = Form::complex;
  problem.scratchLimit = 768 << 10;
  return problem;
}

TEST_CASE("The real panels of a complex product add up to it", "[methods][complex]") {
  Problem p = complexOf(GENERATE(Problem{.m = 260, .n = 3, .k = 140, .batch = 2},
                                 Problem{.m = 2, .n = 300, .k = 270},
                                 Problem{.m = 33, .n = 9, .k = 70, .batch = 13}));
  const int ops = GENERATE(0, 1, 2, 3, 4);
  p.layout = static_cast<Layout>(std::min(ops, 3));
  p.conjugated = conjugatedOf(ops % 2 == 0 && ops > 0, ops >= 3);
  p.pointerArrays = GENERATE(false, true);
  const Plan plan = GENERATE(Plan{kByPanels}, Plan{kByOwnKernel});
  CAPTURE(toString(p), ops, plan.kernel);
  const HostMatrix a(storedA(p), p, 1, ops == 1);
  const HostMatrix b(storedB(p), p, 2, ops == 3);
  const HostMatrix c(storedC(p), p, 3);
  const HostMatrix expected(storedC(p), p, 3);
  // An alpha or a beta whose real part is 0 must not be taken for 0.
  Call call{p,
            {a.matrix(),
             b.matrix(),
             expected.matrix(),
             expected.matrix(),
             {ops == 1 ? 0 : 2.0},
             {ops == 2 ? 0 : -1.0}},
            ops % 2 * 3.0,
            ops % 3 * 1.0};
  multiplyByDefinition(call);

  call.operands.c = call.operands.d = c.matrix();
  const CpuRun run = runOnCpu(call, plan);
  if (p.m == 260 && !plan.hasKernel()) CHECK(run.plansOfProducts.size() > 2);
  CHECK((c.values() == expected.values()));
}

TEST_CASE("A complex X times its own transpose keeps an asymmetric C", "[methods][complex]") {
  const Problem p = complexOf({.m = 40, .n = 40, .k = 30, .batch = 2, .layout = Layout::nt});
  const HostMatrix x(storedA(p), p, 1);
  const HostMatrix c(storedC(p), p, 2);
  const HostMatrix expected(storedC(p), p, 2);
  Call call{
      p, {x.matrix(), x.matrix(), expected.matrix(), expected.matrix(), {1}, {GENERATE(0.0, 1.0)}}};
  multiplyByDefinition(call);
  call.operands.c = call.operands.d = c.matrix();
  runOnCpu(call, kByPanels);
  CHECK(call.staysHere);
  CHECK((c.values() == expected.values()));
}

TEST_CASE("Complex panels stay large under the usual limit, and give up under a tiny one",
          "[complex]") {
  ComplexProduct product{
      {.m = 8192, .n = 8192, .k = 8192, .layout = GENERATE(Layout::nn, Layout::nt)}};
  const ComplexLayout layout = layOutComplex(product).value();
  CHECK(layout.bytes() <= kDefaultScratchLimit);
  CHECK(layout.panel.n == 8192);
  CHECK(std::min(layout.panel.m, layout.panel.k) >= 1024);

  product.problem.m = product.problem.n = product.problem.k = int64_t{1} << 40;
  CHECK(layOutComplex(product).value().bytes() <= kDefaultScratchLimit);
  product.problem.scratchLimit = 16 << 10;
  CHECK_FALSE(layOutComplex(product));
}

}  // namespace
}  // namespace switchblas::test
