// The symmetric method through the entry points, against cuBLAS on small integers.
#include <cstring>

#include "tests/api/duel.hpp"
#include "tests/api/product.hpp"

namespace switchblas::test {
namespace {

struct Update : Duel {
  cublasFillMode_t uplo = GENERATE(CUBLAS_FILL_MODE_LOWER, CUBLAS_FILL_MODE_UPPER);
  bool turns = GENERATE(false, true);
  std::tuple<int, int> sizes = GENERATE(table<int, int>({{1, 1}, {37, 0}, {70, 33}, {391, 200}}));
  int n = std::get<0>(sizes);
  int k = std::get<1>(sizes);
  int ld = 400 + n % 2;
  cublasOperation_t trans = turns ? kT : kN;
  cublasOperation_t conjugate = turns ? CUBLAS_OP_C : kN;

  explicit Update(DataType type) { prepare(type, type, int64_t{2} * 401 * 400); }

  // Also sets the pointer mode.
  template <class T>
  const T* scalar(std::vector<T> parts, bool onGpu) {
    // A real scalar's neighbour must not be taken for its imaginary part.
    parts.push_back(7);
    cublasSetPointerMode(handle, onGpu ? CUBLAS_POINTER_MODE_DEVICE : CUBLAS_POINTER_MODE_HOST);
    return onGpu ? onDevice(parts)
                 : static_cast<T*>(std::memcpy(kept_.emplace_back(4).data(), parts.data(),
                                               parts.size() * sizeof(T)));
  }

 private:
  std::vector<std::vector<double>> kept_;
};

TEST_CASE("Real SYRK gives what cuBLAS does, in both triangles of C", "[api][symmetric]") {
  const bool onGpu = GENERATE(false, true);
  SECTION("f32") {
    Update u(DataType::f32);
    CAPTURE(u.uplo, u.trans, u.n, u.k, onGpu);
    const float* alpha = u.scalar<float>({2}, onGpu);
    const float* beta = u.scalar<float>({u.turns ? 0.0F : -1}, onGpu);
    auto *a = u.a.data<float>(), *b = u.b.data<float>(), *c = u.c.data<float>();
    DUEL(u, cublasSsyrk_v2, u.uplo, u.conjugate, u.n, u.k, alpha, a, u.ld, beta, c, u.ld);
    DUEL(u, cublasSsyrkx, u.uplo, u.trans, u.n, u.k, alpha, a, u.ld, b, 400, beta, c, u.ld);
  }
  SECTION("f64") {
    Update u(DataType::f64);
    CAPTURE(u.uplo, u.trans, u.n, u.k, onGpu);
    const double* alpha = u.scalar<double>({-1}, onGpu);
    const double* beta = u.scalar<double>({3}, onGpu);
    auto *a = u.a.data<double>(), *b = u.b.data<double>(), *c = u.c.data<double>();
    DUEL(u, cublasDsyrk_v2, u.uplo, u.trans, u.n, u.k, alpha, a, u.ld, beta, c, u.ld);
    DUEL(u, cublasDsyrkx, u.uplo, u.trans, u.n, u.k, alpha, a, u.ld, b, 400, beta, c, u.ld);
  }
}

TEST_CASE("Complex SYRK and HERK give what cuBLAS does", "[api][symmetric]") {
  const bool onGpu = GENERATE(false, true);
  SECTION("c32") {
    Update u(DataType::f32);
    CAPTURE(u.uplo, u.trans, u.n, u.k, onGpu);
    const auto* z = reinterpret_cast<const cuComplex*>(u.scalar<float>({2, -1}, onGpu));
    const float* r = u.scalar<float>({3}, onGpu);
    auto *a = u.a.data<cuComplex>(), *b = u.b.data<cuComplex>(), *c = u.c.data<cuComplex>();
    DUEL(u, cublasCsyrk_v2, u.uplo, u.trans, u.n, u.k, z, a, u.ld, z, c, u.ld);
    DUEL(u, cublasCsyrkx, u.uplo, u.trans, u.n, u.k, z, a, u.ld, b, 400, z, c, u.ld);
    DUEL(u, cublasCherk_v2, u.uplo, u.conjugate, u.n, u.k, r, a, u.ld, r, c, u.ld);
    DUEL(u, cublasCherkx, u.uplo, u.conjugate, u.n, u.k, z, a, u.ld, b, 400, r, c, u.ld);
  }
  SECTION("c64") {
    Update u(DataType::f64);
    CAPTURE(u.uplo, u.trans, u.n, u.k, onGpu);
    using Z = cuDoubleComplex;
    const auto* z = reinterpret_cast<const Z*>(u.scalar<double>({0, 2}, onGpu));
    const double* r = u.scalar<double>({-2}, onGpu);
    auto *a = u.a.data<Z>(), *b = u.b.data<Z>(), *c = u.c.data<Z>();
    DUEL(u, cublasZsyrk_v2, u.uplo, u.trans, u.n, u.k, z, a, u.ld, z, c, u.ld);
    DUEL(u, cublasZsyrkx, u.uplo, u.trans, u.n, u.k, z, a, u.ld, b, 400, z, c, u.ld);
    DUEL(u, cublasZherk_v2, u.uplo, u.conjugate, u.n, u.k, r, a, u.ld, r, c, u.ld);
    DUEL(u, cublasZherkx, u.uplo, u.conjugate, u.n, u.k, z, a, u.ld, b, 400, r, c, u.ld);
  }
}

TEST_CASE("SYRK and HERK answer odd arguments as cuBLAS does", "[api][symmetric]") {
  Duel duel;
  switchblasSetFallback(SWITCHBLAS_FALLBACK_AUTO);
  duel.prepare(DataType::f32, DataType::f32);
  const cuComplex one{1, 0};
  auto *a = duel.a.data<cuComplex>(), *c = duel.c.data<cuComplex>();
  const auto [uplo, trans, n, k, ld] = GENERATE(table<int, int, int, int, int>({{2, 0, 4, 4, 4},
                                                                                {3, 0, 4, 4, 4},
                                                                                {0, 1, 4, 4, 4},
                                                                                {0, 2, 4, 4, 4},
                                                                                {0, 3, 4, 4, 4},
                                                                                {0, 0, -1, 4, 4},
                                                                                {0, 0, 4, -1, 4},
                                                                                {0, 0, 4, 4, 3},
                                                                                {0, 0, 0, 4, 0},
                                                                                {0, 0, 0, 4, 1}}));
  CAPTURE(uplo, trans, n, k, ld);
  const auto agree = [&, uplo = uplo, trans = trans, n = n, k = k, ld = ld](
                         auto* ours, const char* name, auto* scalar, auto* x, auto* y) {
    const auto through = [&](decltype(ours) function) {
      return function(duel.handle, static_cast<cublasFillMode_t>(uplo),
                      static_cast<cublasOperation_t>(trans), n, k, scalar, x, ld, scalar, y, ld);
    };
    CAPTURE(name);
    CHECK(through(ours) == through(reinterpret_cast<decltype(ours)>(findRealFunction(name))));
  };
  agree(cublasSsyrk_v2, "cublasSsyrk_v2", &one.x, &a->x, &c->x);
  agree(cublasCsyrk_v2, "cublasCsyrk_v2", &one, a, c);
  agree(cublasCherk_v2, "cublasCherk_v2", &one.x, a, c);
}

TEST_CASE("A large X times its own transpose is computed by half, exactly", "[api][symmetric]") {
  const std::string type = GENERATE("bf16", "f16", "f32", "tf32", "f64", "i8", "fp8");
  const auto [side, k, batch] = GENERATE(
      table<int64_t, int64_t, int64_t>({{4096, 2048, 1}, {3332, 4096, 1}, {1536, 2048, 5}}));
  const bool isEightBit = type == "i8" || type == "fp8";
  // With a shorter k, mirroring these wide results costs an H100 about what the half saves.
  const int64_t depth = type == "i8" || type == "tf32" ? 2 * k : k;
  Product product(problemOf(type, batch > 1 && !isEightBit ? Layout::nt : Layout::tn, side, side,
                            depth, batch));
  product.operands.b = product.operands.a;
  CAPTURE(toString(product.problem));
  const OwnKernelsOnly ownKernels;
  REQUIRE(product.multiply({type == "fp8" ? Entry::lt : Entry::ex}) == CUBLAS_STATUS_SUCCESS);
  CAPTURE(lastChoice().kernel);
  const bool tiesOnH100 =
      type == "i8" && side == 4096 && product.gpu.device().name.starts_with("NVIDIA H100");
  if (!tiesOnH100) CHECK(lastChoice().method == std::string("symmetric"));
  CHECK(product.faults() == "");
}

TEST_CASE("A symmetric product takes any C, and a conjugate", "[api][symmetric]") {
  constexpr int kSide = 2100;
  constexpr int kDepth = 4200;
  const bool turns = GENERATE(false, true);
  const int ld = turns ? kDepth : kSide;
  const auto second = GENERATE(CUBLAS_OP_T, CUBLAS_OP_C);
  const auto [transa, transb] = turns ? std::pair(second, kN) : std::pair(kN, second);
  CAPTURE(transa, transb);
  Duel duel;
  duel.prepare(DataType::f32, DataType::f32, int64_t{2} * kSide * kDepth);
  const cuComplex alpha{1, -1};
  const cuComplex beta{2, 1};
  auto *a = duel.a.data<cuComplex>(), *c = duel.c.data<cuComplex>();
  using Narrow = Parameters<decltype(cublasCgemm_v2_64)>::Narrow;
  duel.compare("cublasCgemm_v2", static_cast<Narrow*>(nullptr), transa, transb, kSide, kSide,
               kDepth, &alpha, a, ld, a, ld, &beta, c, kSide);
  CHECK(lastChoice().method == std::string("symmetric"));
}

}  // namespace
}  // namespace switchblas::test
