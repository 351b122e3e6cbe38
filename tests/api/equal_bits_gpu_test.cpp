// Through the entry points and with default settings: X times its own transpose is symmetric and
// ours, and equal rows give equal bits. tests/kernels holds each kernel to the same.
#include <complex>
#include <random>

#include "methods/complex_panels.hpp"
#include "runtime/dispatch.hpp"
#include "tests/api/duel.hpp"
#include "tests/api/product.hpp"
#include "tools/checker/cases.hpp"

namespace switchblas::test {
namespace {

using namespace checker;

// What differs from its twin or its mirror image after a call.
std::string unequalBits(Product& product, const HardData& data) {
  const Problem& p = product.problem;
  Operands& operands = product.operands;
  fillInputs(product.gpu, p, operands, data);
  fillPeriodic(product.gpu, operands.d, storedC(p), p.batch, p.output);
  REQUIRE(product.multiply({isFp8(p.input) ? Entry::lt : Entry::ex}) == CUBLAS_STATUS_SUCCESS);
  product.inspector.compareTwins(p, operands.d, data, data.holder == Holder::mirrored);
  return product.inspector.takeFindings();
}

TEST_CASE("X times its own transpose is symmetric, and never forwarded", "[api][equal-bits]") {
  const std::string type = GENERATE("f32", "tf32", "f64", "bf16", "f16", "fp8");
  std::mt19937 random(1);
  std::vector<Sizes> shapes{{512, 512, 1024}, {2201, 2201, 247}, {96, 96, 300, 50}, {3, 3, 9000}};
  for (int i = 0; i < 12; ++i) {
    const auto side = static_cast<int64_t>(1 + random() % (3000 >> i % 4));
    shapes.push_back({side, side, static_cast<int64_t>(1 + random() % 3000)});
  }
  for (size_t i = 0; i < shapes.size(); ++i) {
    const auto [m, n, k, batch] = shapes[i];
    const Layout layout = i % 2 == 0 || type == "fp8" ? Layout::tn : Layout::nt;
    Product product(problemOf(type, layout, m, n, k, batch));
    product.operands.b = product.operands.a;
    product.operands.alpha.value = i % 3 == 0 ? 1 : 0.3;
    product.operands.beta.value = i % 3 == 2 ? 0.7 : 0;
    const DataKind kind = i % 4 == 3 ? DataKind::loneTiny : DataKind::normal;
    CAPTURE(toString(product.problem));
    CHECK(unequalBits(product, {kind, Holder::mirrored, m / 2, k / 2}) == "");
    // One element has no mirror image.
    if (m > 1) CHECK(lastChoice().forwarded == 0);
  }
}

TEST_CASE("Equal rows give equal bits where the last wave is mostly empty", "[api][equal-bits]") {
  const OwnKernelsOnly ownKernels;
  for (const Problem& problem :
       {problemOf("f32", Layout::tn, 765, 2926, 390), problemOf("f64", Layout::tn, 2567, 1226, 285),
        problemOf("bf16", Layout::tn, 4096, 1100, 4096),
        problemOf("tf32", Layout::nn, 1600, 1500, 3000)}) {
    Product product(problem);
    CAPTURE(toString(problem));
    CHECK(unequalBits(product, {DataKind::loneTiny, Holder::b, 700, 100}) == "");
  }
}

// X has repeating rows, and so has C.
template <class T>
struct ComplexGram : Duel {
  using Number = std::complex<T>;
  static constexpr DataType kType = sizeof(T) == 4 ? DataType::f32 : DataType::f64;

  int side;
  int depth;
  std::vector<Number> x;
  std::vector<Number> oldValues;

  ComplexGram(int side, int depth, bool cIsSymmetric) : side(side), depth(depth) {
    std::mt19937 random(2);
    std::normal_distribution<T> normal;
    for (int i = 0; i < side * depth; ++i) {
      x.push_back(i % side < kPeriod ? Number{normal(random), normal(random)} : x[i - kPeriod]);
    }
    for (int i = 0; i < side * side; ++i) {
      const T row = i % side % kPeriod, column = i / side % kPeriod;  // NOLINT(*-integer-division)
      oldValues.emplace_back(row * column / 7, row + (cIsSymmetric ? column : 0));
    }
    a.reserve(x.size() * sizeof(Number));
    c.reserve(oldValues.size() * sizeof(Number));
    gpu.upload(a.data(), x);
    gpu.upload(c.data(), oldValues);
  }

  void check(Number alpha, Number beta, bool isSymmetric) const {
    const auto d = gpu.download<Number>(c.data(), int64_t{side} * side);
    int unequal = 0;
    for (int i = 0; i < side * side; ++i) {
      const int row = i % side, column = i / side;
      unequal += d[i] != d[row % kPeriod + column % kPeriod * side];
      unequal += isSymmetric && d[i] != d[column + row * side];
    }
    CHECK(unequal == 0);
    double worst = 0;
    for (int i = 0; i < std::min(side, kPeriod) * side; ++i) {
      std::complex<double> sum;
      for (int k = 0; k < depth; ++k) sum += x[i % side + k * side] * x[i / side + k * side];
      const auto wanted =
          std::complex<double>(alpha) * sum + std::complex<double>(beta * oldValues[i]);
      worst = std::max(worst, std::abs(std::complex<double>(d[i]) - wanted));
    }
    CHECK(worst < 1e-5 * depth);
  }
};

TEST_CASE("A complex X times its own transpose is symmetric if C was", "[api][equal-bits]") {
  const int side = GENERATE(7, 90, 600);
  const bool cIsSymmetric = GENERATE(true, false);
  const double beta = GENERATE(0.0, 0.7);
  CAPTURE(side, cIsSymmetric, beta);
  const auto run = [&]<class T, class Cuda>(T, Cuda, auto gemm) {
    const ComplexGram<T> gram(side, side == 7 ? 9 : 333, cIsSymmetric);
    switchblasSetFallback(SWITCHBLAS_FALLBACK_AUTO);
    const std::complex<T> scalars[] = {{0.3, -1.1}, {static_cast<T>(beta), static_cast<T>(beta)}};
    const Cuda alpha{scalars[0].real(), scalars[0].imag()},
        scale{scalars[1].real(), scalars[1].imag()};
    const Cuda* const x = gram.a.template data<Cuda>();
    REQUIRE(gemm(gram.handle, kN, kT, side, side, gram.depth, &alpha, x, side, x, side, &scale,
                 gram.c.template data<Cuda>(), side) == CUBLAS_STATUS_SUCCESS);
    CHECK(lastChoice().forwarded == 0);
    gram.check(scalars[0], scalars[1], cIsSymmetric || beta == 0);
  };
  run(0.0F, cuComplex{}, cublasCgemm_v2);
  run(0.0, cuDoubleComplex{}, cublasZgemm_v2);
}

// No entry point takes a scratch limit, so this goes in one layer below them.
TEST_CASE("Complex panels of unequal sizes give equal bits", "[api][equal-bits]") {
  constexpr int kSide = 270;
  const ComplexGram<float> gram(kSide, 700, true);
  const Matrix x{gram.a.data(), kSide};
  const Matrix c{gram.c.data(), kSide};
  Call call{{.m = kSide,
             .n = kSide,
             .k = gram.depth,
             .scratchLimit = 2 << 20,
             .layout = Layout::nt,
             .form = Form::complex},
            {x, x, c, c}};
  REQUIRE(layOutComplex({call.problem, x, x, c}).value().panel.m < kSide);
  const auto thread = std::make_unique<ThreadState>();
  thread->board = std::make_shared<Switchboard>(Settings{});
  REQUIRE(dispatch(call, gram.gpu.stream(), {}, *thread).fate == Fate::served);
  gram.check(1, 0, true);
}

TEST_CASE("Groups of unequal sizes give equal rows equal bits", "[api][equal-bits]") {
  constexpr int kM = 256, kK = 4096;
  const OwnKernelsOnly ownKernels;
  Product wide(problemOf("f32", Layout::tn, kM, 2000, kK), harness::Distribution::normal);
  const Matrix narrow = wide.make({kM, 3}, DataType::f32, harness::Distribution::nan);
  const Operands& o = wide.operands;
  const harness::DeviceBuffer arrays(6 * sizeof(void*));
  wide.gpu.upload(arrays.data(),
                  std::vector{o.a.data, o.a.data, o.b.data, o.b.data, o.d.data, narrow.data});
  auto* const* pointers = arrays.data<float*>();
  const auto both = [](auto value) { return std::array{value, value}; };
  const std::array n{2000, 3};
  REQUIRE(cublasSgemmGroupedBatched(wide.caller.handle(), both(kT).data(), both(kN).data(),
                                    both(kM).data(), n.data(), both(kK).data(), both(1.0F).data(),
                                    pointers, both(kK).data(), pointers + 2, both(kK).data(),
                                    both(0.0F).data(), pointers + 4, both(kM).data(), 2,
                                    both(1).data()) == CUBLAS_STATUS_SUCCESS);
  wide.inspector.compare(Damage::secondRun, narrow.data, o.d.data, sizeof(float) * kM * 3);
  CHECK(wide.inspector.takeFindings() == "");
}

}  // namespace
}  // namespace switchblas::test
