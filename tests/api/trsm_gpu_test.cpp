// TRSM through its entry points. An ill-conditioned solve may differ widely from cuBLAS's, so both
// are judged by their residuals.
#include <cmath>
#include <random>

#include "tests/api/duel.hpp"

namespace switchblas::test {
namespace {

enum class Conditioning : uint8_t { dominant, ill, graded, subnormalDiagonal };

template <class T>
class Solve : public Duel {
 public:
  Solve(int size, int sides, Conditioning conditioning) : size_(size), sides_(sides) {
    std::mt19937 random(size);
    std::normal_distribution<T> normal;
    for (int i = 0; i < size * size; ++i) {
      const int row = i % size, column = i / size;
      const T spread = conditioning == Conditioning::ill ? std::min<T>(1, 6 / std::sqrt(T(size)))
                                                         : T{1} / T(size);
      T value = row == column ? 1 + std::abs(normal(random)) : spread * normal(random);
      if (conditioning == Conditioning::graded && !isUnit())
        value = std::ldexp(value, row % 41 - column % 23);
      if (conditioning == Conditioning::subnormalDiagonal && !isUnit()) value *= kTiny;
      const bool isRead =
          row == column ? !isUnit() : (row > column) == (uplo == CUBLAS_FILL_MODE_LOWER);
      triangle_.push_back(isRead ? value : NAN);
    }
    const bool isTiny = conditioning == Conditioning::subnormalDiagonal && !isUnit();
    for (int i = 0; i < size * sides; ++i) given_.push_back(normal(random) * (isTiny ? kTiny : 1));
    a.reserve(triangle_.size() * sizeof(T));
    c.reserve(given_.size() * sizeof(T));
    gpu.upload(a.data(), triangle_);
  }

  std::vector<T> solveBy(void* function, const T* alpha) const {
    using Signature =
        cublasStatus_t (*)(cublasHandle_t, cublasSideMode_t, cublasFillMode_t, cublasOperation_t,
                           cublasDiagType_t, int, int, const T*, const T*, int, T*, int);
    gpu.upload(c.data(), given_);
    const int m = isLeft() ? size_ : sides_;
    REQUIRE(reinterpret_cast<Signature>(function)(
                handle, side, uplo, trans, diag, m, isLeft() ? sides_ : size_, alpha,
                a.template data<T>(), size_, c.template data<T>(), m) == CUBLAS_STATUS_SUCCESS);
    return gpu.download<T>(c.data(), std::ssize(given_));
  }

  // The largest residual over that element of |T||X| + |alpha B|, in a few right-hand sides.
  double backwardError(const std::vector<T>& x, T alpha) const {
    double worst = 0;
    for (int own = sides_ - 1; own >= 0; own -= 1 + sides_ / 6) {
      const auto placeOf = [&](int i) { return isLeft() ? i + own * size_ : own + i * sides_; };
      for (int i = 0; i < size_; ++i) {
        long double residual = static_cast<long double>(alpha) * given_[placeOf(i)];
        long double magnitude = std::abs(residual);
        for (int j = 0; j < size_; ++j) {
          const T stored = triangle_[(trans == kN) == isLeft() ? i + j * size_ : j + i * size_];
          const long double factor = !std::isnan(stored) ? stored : i == j ? 1 : 0;
          residual -= factor * x[placeOf(j)];
          magnitude += std::abs(factor * x[placeOf(j)]);
        }
        const auto error = static_cast<double>(std::abs(residual) / magnitude);
        worst = std::isnan(error) ? INFINITY : std::max(worst, error);
      }
    }
    return worst;
  }

  static constexpr const char* kName = sizeof(T) == 4 ? "cublasStrsm_v2" : "cublasDtrsm_v2";
  cublasSideMode_t side = GENERATE(CUBLAS_SIDE_LEFT, CUBLAS_SIDE_RIGHT);
  cublasFillMode_t uplo = GENERATE(CUBLAS_FILL_MODE_LOWER, CUBLAS_FILL_MODE_UPPER);
  cublasOperation_t trans = GENERATE(CUBLAS_OP_N, CUBLAS_OP_T);
  cublasDiagType_t diag = GENERATE(CUBLAS_DIAG_NON_UNIT, CUBLAS_DIAG_UNIT);

 private:
  static constexpr T kTiny = std::numeric_limits<T>::min() / 16;

  bool isLeft() const { return side == CUBLAS_SIDE_LEFT; }
  bool isUnit() const { return diag == CUBLAS_DIAG_UNIT; }

  int size_;
  int sides_;
  std::vector<T> triangle_;
  std::vector<T> given_;
};

template <class T>
void checkBackwardError(int size, int sides, Conditioning conditioning) {
  Solve<T> solve(size, sides, conditioning);
  CAPTURE(solve.kName, size, sides, conditioning, solve.side, solve.uplo, solve.trans, solve.diag);
  const T alpha = -2;
  const double ours =
      solve.backwardError(solve.solveBy(dlsym(RTLD_DEFAULT, solve.kName), &alpha), alpha);
  CHECK(lastChoice().method == std::string("trsm"));
  const double ofCublas =
      solve.backwardError(solve.solveBy(findRealFunction(solve.kName), &alpha), alpha);
  // A subnormal has fewer bits, and cuBLAS's reciprocal of one may overflow.
  const double unit = std::numeric_limits<T>::epsilon() *
                      (conditioning == Conditioning::subnormalDiagonal ? 256 : 1);
  CAPTURE(ours / unit, ofCublas / unit);
  CHECK(ours <= 64 * unit);
  CHECK(ours <= std::max(2 * ofCublas, 4 * unit));
}

TEST_CASE("TRSM's backward error matches cuBLAS's, however ill the triangle", "[api][trsm]") {
  using enum Conditioning;
  const auto [size, sides, conditioning] =
      GENERATE(table<int, int, Conditioning>({{1, 1, dominant},
                                              {5, 9000, dominant},
                                              {33, 7, subnormalDiagonal},
                                              {128, 64, ill},
                                              {129, 33, graded},
                                              {643, 301, ill},
                                              {1024, 1024, ill}}));
  GENERATE(false, true) ? checkBackwardError<double>(size, sides, conditioning)
                        : checkBackwardError<float>(size, sides, conditioning);
}

TEST_CASE("TRSM with alpha = 0 gives zeros, whatever the triangle holds", "[api][trsm]") {
  Solve<float> solve(300, 40, Conditioning::dominant);
  solve.gpu.upload(solve.a.data(), std::vector<float>(size_t{300} * 300, NAN));
  const float zero = 0;
  const bool onGpu = GENERATE(false, true);
  if (onGpu) cublasSetPointerMode(solve.handle, CUBLAS_POINTER_MODE_DEVICE);
  const auto x = solve.solveBy(dlsym(RTLD_DEFAULT, solve.kName),
                               onGpu ? solve.onDevice(std::vector{zero}) : &zero);
  CHECK(std::ranges::count(x, 0) == std::ssize(x));
}

TEST_CASE("TRSM answers odd arguments as cuBLAS does", "[api][trsm]") {
  Duel duel;
  duel.prepare(DataType::f32, DataType::f32);
  std::array<int, 8> values{0, 0, 0, 0, 4, 4, 4, 4};
  const auto [index, value] = GENERATE(table<size_t, int>(
      {{0, 2}, {1, 2}, {2, 2}, {2, 3}, {3, 2}, {4, -1}, {4, 0}, {5, -1}, {5, 0}, {6, 3}, {7, 3}}));
  values.at(index) = value;
  const float one = 1;
  const auto through = [&](void* function) {
    return reinterpret_cast<decltype(&cublasStrsm_v2)>(function)(
        duel.handle, static_cast<cublasSideMode_t>(values[0]),
        static_cast<cublasFillMode_t>(values[1]), static_cast<cublasOperation_t>(values[2]),
        static_cast<cublasDiagType_t>(values[3]), values[4], values[5], &one, duel.a.data<float>(),
        values[6], duel.c.data<float>(), values[7]);
  };
  CAPTURE(values);
  CHECK(through(dlsym(RTLD_DEFAULT, "cublasStrsm_v2")) ==
        through(findRealFunction("cublasStrsm_v2")));
}

}  // namespace
}  // namespace switchblas::test
