// The thin complex kernels through the entry points, against cuBLAS on small integers.
#include <algorithm>
#include <cmath>

#include "tests/api/duel.hpp"

namespace switchblas::test {
namespace {

constexpr std::array kOperations{CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C};

bool ranThinKernel() { return std::string_view(lastChoice().kernel).starts_with("sm80_thin"); }

TEST_CASE("A gate applies to a long state from either side", "[api][thin]") {
  constexpr int kLong = 70001;
  const auto [side, k] = GENERATE(table<int, int>({{2, 2}, {4, 3}, {5, 8}, {16, 16}, {32, 17}}));
  const bool isTall = GENERATE(false, true);
  const int variant = GENERATE(range(0, 9));
  const auto transa = kOperations.at(variant % 3), transb = kOperations.at(variant / 3);
  const int m = isTall ? kLong : side, n = isTall ? side : kLong;
  const int lda = transa == kN ? m : k, ldb = (transb == kN ? k : n) + 1;
  CAPTURE(m, n, k, transa, transb);
  Duel duel;
  const bool isDouble = (variant + side) % 2 == 0;
  const DataType type = isDouble ? DataType::f64 : DataType::f32;
  duel.prepare(type, type, int64_t{2} * (kLong + 1) * (std::max(side, k) + 1));
  if (isDouble) {
    const cuDoubleComplex alpha{2, -1}, beta{0, variant % 4 == 0 ? 0.0 : 1};
    DUEL(duel, cublasZgemm_v2, transa, transb, m, n, k, &alpha, duel.a.data<cuDoubleComplex>(), lda,
         duel.b.data<cuDoubleComplex>(), ldb, &beta, duel.c.data<cuDoubleComplex>(), m);
  } else {
    const cuComplex alpha{1, 0}, beta{variant % 4 == 0 ? 0.0F : -1, 0};
    DUEL(duel, cublasCgemm_v2, transa, transb, m, n, k, &alpha, duel.a.data<cuComplex>(), lda,
         duel.b.data<cuComplex>(), ldb, &beta, duel.c.data<cuComplex>(), m);
  }
  if (side <= 8) CHECK(ranThinKernel());
}

TEST_CASE("Conjugating real data leaves the imaginary parts at +0", "[api][thin]") {
  constexpr int kLong = 70001;
  const auto [n, k] = GENERATE(table<int, int>({{4, 4}, {1, 40}}));
  Duel duel;
  const cuComplex one{1, 0}, zero{0, 0};
  const cuComplex* const x =
      duel.onDevice(std::vector<cuComplex>(static_cast<size_t>(kLong) * k, {-1, 0}));
  duel.prepare(DataType::f32, DataType::f32, int64_t{2} * kLong * n);
  REQUIRE(cublasCgemm(duel.handle, CUBLAS_OP_C, kN, kLong, n, k, &one, x, k, x, k, &zero,
                      duel.c.data<cuComplex>(), kLong) == CUBLAS_STATUS_SUCCESS);
  CHECK(ranThinKernel());
  CHECK(std::ranges::none_of(duel.result(), [](double part) { return std::signbit(part); }));
}

TEST_CASE("Complex GEMV has a kernel for every shape of matrix", "[api][thin]") {
  const auto [m, n] = GENERATE(table<int, int>({{40, 9001}, {701, 300}, {9001, 40}}));
  const auto trans = GENERATE(from_range(kOperations));
  const int incx = GENERATE(1, -2);
  CAPTURE(m, n, trans, incx);
  Duel duel;
  duel.prepare(DataType::f32, DataType::f32, int64_t{2} * m * n);
  const cuComplex alpha{1, 2}, beta{-1, 1};
  DUEL(duel, cublasCgemv_v2, trans, m, n, &alpha, duel.a.data<cuComplex>(), m,
       duel.b.data<cuComplex>(), incx, &beta, duel.c.data<cuComplex>(), 1);
  CHECK(ranThinKernel());
}

}  // namespace
}  // namespace switchblas::test
