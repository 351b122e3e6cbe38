// Runs the panels of complex products on the host, with loops in place of the kernels.
#include "core/complex_product.hpp"

#include <complex>
#include <numeric>
#include <random>
#include <vector>

#include "tests/support/catch.hpp"

namespace switchblas::test {
namespace {

using Number = std::complex<double>;

template <class T>
T& at(const Matrix& matrix, const Problem& p, int64_t row, int64_t column, int64_t batch) {
  const T* base = p.pointerArrays ? static_cast<const T* const*>(matrix.data)[batch]
                                  : static_cast<const T*>(matrix.data) + batch * matrix.batchStride;
  return const_cast<T&>(base[matrix.offset + row + column * matrix.ld]);
}

Number elementOfA(const ComplexProduct& x, int64_t row, int64_t k, int64_t batch) {
  if (transposesA(x.problem.layout)) std::swap(row, k);
  const Number value = at<Number>(x.a, x.problem, row, k, batch);
  return x.conjugates.a ? std::conj(value) : value;
}

Number elementOfB(const ComplexProduct& x, int64_t k, int64_t column, int64_t batch) {
  if (transposesB(x.problem.layout)) std::swap(k, column);
  const Number value = at<Number>(x.b, x.problem, k, column, batch);
  return x.conjugates.b ? std::conj(value) : value;
}

Number numberOf(const ComplexScalar& scalar) { return {scalar.real, scalar.imaginary}; }

template <class Visit>
void forEach(int64_t rows, int64_t columns, int64_t batches, Visit visit) {
  for (int64_t i = 0; i < rows * columns * batches; ++i) {
    visit(i % rows, i / rows % columns, i / rows / columns);
  }
}

void expand(const ComplexPanel& panel) {
  const ComplexProduct& part = panel.part;
  const Problem& p = part.problem;
  const auto put = [&](const ComplexCopy& copy, int64_t k, int64_t line, int64_t batch, Number x) {
    double* const matrix = static_cast<double*>(copy.data) + batch * copy.batchStride;
    if (p.pointerArrays) copy.array[batch] = matrix;
    matrix[2 * k + line * copy.ld] = x.real();
    matrix[2 * k + line * copy.ld + 1] = x.imag();
  };
  const Number alpha = part.alpha.isKnownToBeReal() ? 1 : numberOf(part.alpha);
  forEach(p.m, p.k, panel.a.count, [&](int64_t row, int64_t k, int64_t batch) {
    const Number x = alpha * elementOfA(part, row, k, batch);
    put(panel.a, k, 2 * row, batch, std::conj(x));
    put(panel.a, k, 2 * row + 1, batch, {x.imag(), x.real()});
  });
  forEach(p.k, p.n, panel.b.count, [&](int64_t k, int64_t column, int64_t batch) {
    put(panel.b, k, column, batch, elementOfB(part, k, column, batch));
  });
  if (part.beta.isKnownToBeReal()) return;
  forEach(p.m, p.n, p.batch, [&](int64_t row, int64_t column, int64_t batch) {
    at<Number>(part.c, p, row, column, batch) *= numberOf(part.beta);
  });
}

void multiplyTn(const Problem& p, const Operands& o) {
  forEach(p.m, p.n, p.batch, [&](int64_t row, int64_t column, int64_t batch) {
    const double* a = &at<double>(o.a, p, 0, row, batch);
    const double sum = std::inner_product(a, a + p.k, &at<double>(o.b, p, 0, column, batch), 0.0);
    at<double>(o.d, p, row, column, batch) =
        o.alpha.value * sum + o.beta.value * at<double>(o.c, p, row, column, batch);
  });
}

// Padded matrices of small integers.
struct Storage {
  Storage(Extent extent, const Problem& p, bool shared) {
    const int64_t ld = extent.rows + 3;
    const int64_t stride = shared ? 0 : ld * extent.columns + 1;
    std::minstd_rand random(ld);
    const auto draw = [&] { return static_cast<double>(random() % 5) - 2; };
    values.resize(stride * p.batch + ld * extent.columns);
    for (Number& value : values) value = {draw(), draw()};
    for (int64_t i = p.batch; i-- > 0;) array.push_back(&values[i * stride]);
    matrix = p.pointerArrays ? Matrix{static_cast<void*>(array.data()), ld}
                             : Matrix{values.data(), ld, stride};
  }

  std::vector<Number> values;
  std::vector<Number*> array;
  Matrix matrix;
};

TEST_CASE("The real panels of a complex product add up to it", "[complex]") {
  Problem p =
      GENERATE(Problem{.m = 260, .n = 3, .k = 140, .batch = 2}, Problem{.m = 2, .n = 300, .k = 270},
               Problem{.m = 33, .n = 9, .k = 70, .batch = 13});
  p.input = p.output = DataType::f64;
  p.scratchLimit = 768 << 10;
  const int ops = GENERATE(0, 1, 2, 3, 4);
  p.layout = static_cast<Layout>(ops % 4);
  p.pointerArrays = GENERATE(false, true);
  CAPTURE(toString(p), ops);
  const Storage a(storedA(p), p, ops == 1);
  const Storage b(storedB(p), p, ops == 3);
  Storage c(storedC(p), p, false);
  Storage expected(storedC(p), p, false);
  const ComplexProduct product{p,
                               a.matrix,
                               b.matrix,
                               c.matrix,
                               {ops == 2, ops >= 3},
                               {2, ops % 2 * 3.0},
                               {-1, ops % 3 * 1.0}};
  forEach(p.m, p.n, p.batch, [&](int64_t row, int64_t column, int64_t batch) {
    Number sum;
    for (int64_t k = 0; k < p.k; ++k) {
      sum += elementOfA(product, row, k, batch) * elementOfB(product, k, column, batch);
    }
    auto& element = at<Number>(expected.matrix, p, row, column, batch);
    element = numberOf(product.alpha) * sum + numberOf(product.beta) * element;
  });

  const ComplexLayout layout = layOutComplex(product).value();
  if (p.m == 260 || (p.n == 300 && layout.bytesB > 0)) CHECK(panelCount(product, layout) > 2);
  constexpr size_t kGuard = 64;
  std::vector<double> scratch(layout.bytes() / sizeof(double) + kGuard, 0.5);
  for (int64_t index = 0; index < panelCount(product, layout); ++index) {
    const ComplexPanel panel = panelAt(product, layout, index, scratch.data());
    REQUIRE(panel.real.scratchLimit + layout.bytes() == p.scratchLimit);
    expand(panel);
    multiplyTn(panel.real, panel.operands);
  }
  CHECK((c.values == expected.values));
  CHECK(std::count(scratch.end() - kGuard, scratch.end(), 0.5) == kGuard);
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
