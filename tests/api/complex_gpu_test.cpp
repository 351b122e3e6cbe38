// Complex calls against cuBLAS. Whole buffers are compared, so the padding and all that lies behind
// C serve as guard bands.
#include <cmath>

#include "runtime/dispatch.hpp"
#include "tests/api/duel.hpp"

namespace switchblas::test {
namespace {

using harness::Distribution;
using enum DataType;

constexpr auto kC = CUBLAS_OP_C;
constexpr int kCount = 1 << 18;
// Odd, so that no column is better aligned than its elements.
constexpr int kM = 70, kColumns = 37, kK = 45, kLda = 73, kLdb = 47, kLdc = 75;
constexpr long long kStride = 5701;
constexpr cuComplex kAlpha{2, -1}, kBeta{-1, 3}, kOne{1, 0}, kZero{0, 0};
constexpr cuDoubleComplex kAlpha64{2, -1}, kBeta64{-1, 3};

bool ranDirectly() { return lastChoice().kernel == std::string("sm80_complex_direct"); }

// A Cgemm of ours or cuBLAS's, on matrices that start one element into their buffers.
struct Cgemm : Duel {
  Cgemm() { prepare(f32, f32, kCount); }

  cublasStatus_t call(const auto& cgemm) const {
    return cgemm(handle, transa, transb, m, n, k, alpha, a.data<cuComplex>() + 1, ld,
                 b.data<cuComplex>() + 1, ld, beta, c.data<cuComplex>() + 1, ld);
  }
  std::vector<double> ours() const {
    return resultOf([&] { return call(cublasCgemm_v2); });
  }
  std::vector<double> theirs() const {
    return resultOf([&] { return call(SWITCHBLAS_REAL(cublasCgemm_v2)); });
  }

  cublasOperation_t transa = kN, transb = kN;
  int m = kM, n = kColumns, k = kK, ld = 301;
  const cuComplex* alpha = &kAlpha;
  const cuComplex* beta = &kBeta;
};

TEST_CASE_METHOD(Duel, "Every complex GEMM entry point matches cuBLAS", "[complex]") {
  const auto ta = GENERATE(kN, kT, kC);
  const auto tb = GENERATE(kN, kT, kC);
  CAPTURE(ta, tb);
  const auto single = [&](const auto* alpha, const auto* beta, auto duel) {
    using T = std::remove_cvref_t<decltype(*alpha)>;
    duel(ta, tb, kM, kColumns, kK, alpha, a.data<T>(), kLda, b.data<T>(), kLdb, beta, c.data<T>(),
         kLdc);
  };
  const auto strided = [&](const auto* alpha, const auto* beta, long long strideA, auto duel) {
    using T = std::remove_cvref_t<decltype(*alpha)>;
    duel(ta, tb, kM, kColumns, kK, alpha, a.data<T>(), kLda, strideA, b.data<T>(), kLdb, kStride,
         beta, c.data<T>(), kLdc, kStride, 5);
  };
  const auto arrays = [&](const auto* alpha, const auto* beta, auto duel) {
    using T = std::remove_cvref_t<decltype(*alpha)>;
    const auto array = [&](const auto& x) {
      return pointersTo(x.template data<T>(), kStride + 1, 5);
    };
    duel(ta, tb, kM, kColumns, kK, alpha, array(a), kLda, array(b), kLdb, beta, array(c), kLdc, 5);
  };
#define OF(name) [&](auto... arguments) { DUEL(*this, name, arguments...); }
  prepare(f32, f32, kCount);
  single(&kAlpha, &kBeta, OF(cublasCgemm_v2));
  CHECK_FALSE(ranDirectly());
  single(&kOne, &kZero, OF(cublasCgemm3m));
  strided(&kAlpha, &kOne, kStride, OF(cublasCgemmStridedBatched));
  strided(&kOne, &kBeta, 0, OF(cublasCgemm3mStridedBatched));
  arrays(&kAlpha, &kBeta, OF(cublasCgemmBatched));
  arrays(&kOne, &kZero, OF(cublasCgemm3mBatched));
  DUEL(*this, cublasCgemmEx, ta, tb, kM, kColumns, kK, &kAlpha, a.data(), CUDA_C_32F, kLda,
       b.data(), CUDA_C_32F, kLdb, &kBeta, c.data(), CUDA_C_32F, kLdc);
  DUEL(*this, cublasGemmEx, ta, tb, kM, kColumns, kK, &kAlpha, a.data(), CUDA_C_32F, kLda, b.data(),
       CUDA_C_32F, kLdb, &kBeta, c.data(), CUDA_C_32F, kLdc, CUBLAS_COMPUTE_32F_FAST_TF32,
       CUBLAS_GEMM_DEFAULT);

  prepare(f64, f64, kCount);
  single(&kAlpha64, &kBeta64, OF(cublasZgemm_v2));
  single(&kAlpha64, &kBeta64, OF(cublasZgemm3m));
  strided(&kAlpha64, &kBeta64, kStride, OF(cublasZgemmStridedBatched));
  arrays(&kAlpha64, &kBeta64, OF(cublasZgemmBatched));
#undef OF
}

TEST_CASE_METHOD(Duel, "Complex GEMV matches cuBLAS at any increment", "[complex]") {
  const auto trans = GENERATE(kN, kT, kC);
  const int incx = GENERATE(1, -2);
  const int incy = GENERATE(1, 3, -1);
  CAPTURE(trans, incx, incy);
  prepare(f32, f32);
  DUEL(*this, cublasCgemv_v2, trans, kM, kK, &kAlpha, a.data<cuComplex>(), kLda,
       b.data<cuComplex>(), incx, &kBeta, c.data<cuComplex>(), incy);
  prepare(f64, f64);
  DUEL(*this, cublasZgemv_v2, trans, kM, kK, &kAlpha64, a.data<cuDoubleComplex>(), kLda,
       b.data<cuDoubleComplex>(), incx, &kBeta64, c.data<cuDoubleComplex>(), incy);
}

TEST_CASE_METHOD(Cgemm, "Complex scalars may be on the device, also in a graph", "[complex]") {
  const bool tiny = GENERATE(false, true);
  if (tiny) m = n = k = 5;
  transb = kC;
  cuComplex* const scalars = onDevice(std::vector<cuComplex>(2));
  alpha = scalars;
  beta = scalars + 1;
  REQUIRE(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE) == CUBLAS_STATUS_SUCCESS);
  const harness::Graph graph(gpu, [&] { call(cublasCgemm_v2); });
  CHECK(ranDirectly() == tiny);
  for (const cuComplex first : {kAlpha, kZero, cuComplex{3, 0}, cuComplex{0, 1}}) {
    for (const cuComplex second : {kBeta, kZero, cuComplex{-2, 0}, cuComplex{0, 1}}) {
      CAPTURE(first.x, first.y, second.x, second.y);
      gpu.upload(scalars, std::vector{first, second});
      const std::vector<double> expected = theirs();
      CHECK(differences(ours(), expected) == 0);
      resetC();
      graph.launch();
      CHECK(differences(result(), expected) == 0);
    }
  }
}

TEST_CASE_METHOD(Cgemm, "A complex scalar of 0 hides what it multiplies", "[complex]") {
  if (GENERATE(false, true)) m = n = k = 5;
  const cuComplex* zero = &kZero;
  if (GENERATE(false, true)) {
    alpha = onDevice(std::vector{kAlpha, kBeta, kZero});
    beta = alpha + 1;
    zero = alpha + 2;
    REQUIRE(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE) == CUBLAS_STATUS_SUCCESS);
  }
  SECTION("beta") {
    beta = zero;
    oldC = Distribution::nan;
    const auto isFinite = [](double x) { return std::isfinite(x); };
    CHECK(std::ranges::count_if(ours(), isFinite) == int64_t{2} * m * n);
  }
  SECTION("alpha, and k = 0") {
    const cuComplex* const nonzero = std::exchange(alpha, zero);
    const std::vector<double> expected = theirs();
    fill(gpu, a.data(), f32, kCount, Distribution::nan);
    fill(gpu, b.data(), f32, kCount, Distribution::nan);
    CHECK(differences(ours(), expected) == 0);
    alpha = nonzero;
    k = 0;
    CHECK(differences(ours(), expected) == 0);
  }
}

TEST_CASE_METHOD(Cgemm, "An infinite complex input spoils its own row alone", "[complex]") {
  std::vector<double> expected = theirs();
  constexpr int kRow = 9;
  gpu.upload(a.data<cuComplex>() + 1 + kRow, std::vector{cuComplex{INFINITY, 0}});
  std::vector<double> found = ours();
  for (int i = 0; i < 2 * n; ++i) {
    const int index = 2 * (1 + kRow + i / 2 * ld) + i % 2;
    CHECK_FALSE(std::isfinite(found[index]));
    found[index] = expected[index];
  }
  CHECK(differences(found, expected) == 0);
}

// No entry point takes a scratch limit, so this goes in one layer below them.
TEST_CASE_METHOD(Cgemm, "Little scratch means complex panels, and none the direct kernel",
                 "[complex]") {
  m = 300, n = 290, k = 270;
  transa = GENERATE(kN, kC);
  transb = GENERATE(kN, kC);
  const int64_t limit = GENERATE(0, 1200 << 10, 2500 << 10);
  CAPTURE(transa, transb, limit);
  const Matrix d{c.data<cuComplex>() + 1, ld};
  Call call{
      {.m = m,
       .n = n,
       .k = k,
       .scratchLimit = limit,
       .layout = layoutOf(transa == kC, transb == kC),
       .form = Form::complex,
       .conjugated = conjugatedOf(transa == kC, transb == kC)},
      {{a.data<cuComplex>() + 1, ld}, {b.data<cuComplex>() + 1, ld}, d, d, {kAlpha.x}, {kBeta.x}},
      kAlpha.y,
      kBeta.y};
  constexpr int kGuard = 4096;
  const harness::DeviceBuffer workspace(limit + kGuard);
  fill(gpu, workspace.data(), i8, workspace.bytes(), Distribution::nan);
  const auto thread = std::make_unique<ThreadState>();
  thread->board = std::make_shared<Switchboard>(Settings{.neverFallsBack = true});

  const Outcome outcome = dispatch(call, gpu.stream(), {workspace.data(), limit}, *thread);
  REQUIRE(outcome.fate == Fate::served);
  CHECK((outcome.choice->spec->form == Form::real) == (limit > 0));
  const std::vector<double> found = result();
  CHECK(differences(found, theirs()) == 0);
  CHECK(std::ranges::count(gpu.download<int8_t>(workspace.data() + limit, kGuard), -1) == kGuard);
}

TEST_CASE_METHOD(Cgemm, "A small complex call is forwarded and counted", "[complex]") {
  switchblasSetFallback(SWITCHBLAS_FALLBACK_AUTO);
  const uint64_t forwarded = statisticsNow().forwarded;
  CHECK(differences(ours(), theirs()) == 0);
  CHECK(statisticsNow().forwarded == forwarded + 1);
  CHECK(lastChoice().forwarded == 1);
}

}  // namespace
}  // namespace switchblas::test
