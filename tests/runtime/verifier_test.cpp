// The rule of SWITCHBLAS_VERIFY for one element, on matrices in host memory.
#include "runtime/verifier.hpp"

#include <complex>

#include "core/normalise.hpp"
#include "tests/support/catch.hpp"

namespace switchblas {
namespace {

// The most that an element of the call's last product may be off, where it should be 0.
double boundAt(Call& call, Origin at) {
  REQUIRE(normalise(call, true) == Normalised::hasWork);
  const auto [args, comparison] = productsToCheck(call).back();
  const Problem& p = args.problem;
  const char* const old = bytesAt(args.operands.d, typeOfD(p), at, p);
  const auto ruling = [&, &judge = comparison.judge, &o = args.operands](double found) {
    return judge.on(p, o, at, found, 0, old);
  };
  const double bound = ruling(1e30).bound;
  CHECK(ruling(0.99 * bound).agrees);
  CHECK(!ruling(1.01 * bound).agrees);
  return bound;
}

bool isNear(double value, double wanted) { return std::abs(value / wanted - 1) < 1e-6; }

TEST_CASE("Both parts of a complex element are bounded by all its terms", "[verify]") {
  using Number = std::complex<double>;
  // op(A) and op(B) are 2 x 2, and stored with an ld of 3.
  const Layout layout = GENERATE(Layout::nn, Layout::tt);
  std::array<Number, 6> a{Number{}, {1, -2}, {}, {}, {0, 4}};
  std::array<Number, 6> b{Number{}, {}, {}, {-1, 1}, {5, 0}};
  if (layout == Layout::tt) {
    std::swap(a[1], a[3]);
    std::swap(b[1], b[3]);
  }
  std::array<Number, 6> c{};
  c[4] = {-7, 3};
  Call call{{.m = 2,
             .n = 2,
             .k = 2,
             .input = DataType::f64,
             .output = DataType::f64,
             .layout = layout,
             .form = Form::complex},
            {{a.data(), 3}, {b.data(), 3}, {c.data(), 3}, {c.data(), 3}, {1}, {0}},
            -1,
            2};
  const double magnitude = 2 * (3 * 2 + 4 * 5) + 2 * 10;
  CHECK(isNear(boundAt(call, {GENERATE(2, 3), 1}), 20 * 0x1p-52 * magnitude));
}

TEST_CASE("HERK is judged in its triangle, by real scalars and a real diagonal", "[verify]") {
  const std::array<double, 4> a{1, 2, 3, 4};
  const std::array<double, 8> c{5, NAN, 6, 7, NAN, NAN, 8, NAN};
  const std::array<double, 4> scalars{2, NAN, -3, NAN};
  Call call{.problem = {.m = 2,
                        .n = 2,
                        .k = 1,
                        .input = DataType::f64,
                        .output = DataType::f64,
                        .layout = Layout::nt,
                        .form = Form::complex,
                        .conjugated = Conjugated::b,
                        .operation = Operation::syrk},
            .operands = {.a = {a.data(), 2},
                         .b = {a.data(), 2},
                         .c = {c.data(), 2},
                         .d = {c.data(), 2},
                         .alpha = {1, scalars.data()},
                         .beta = {1, &scalars[2]},
                         .scalarType = DataType::f64},
            .hasRealAlpha = true,
            .hasRealBeta = true};
  CHECK(isNear(boundAt(call, {2, 1}), 18 * 0x1p-52 * (2 * 7 * 7 + 3 * 8)));
  CHECK(isNear(boundAt(call, {3, 1}), 18 * 0x1p-52 * (2 * 7 * 7)));
  const Problem inParts = productsToCheck(call).back().args.problem;
  CHECK(belongsToResult(inParts, {3, 0}));
  CHECK(!belongsToResult(inParts, {1, 1}));
}

TEST_CASE("An unknown that is not cuBLAS's is held to its own equation", "[verify]") {
  const Side side = GENERATE(Side::left, Side::right);
  const bool isTransposed = GENERATE(false, true);
  const Triangle triangle = GENERATE(Triangle::lower, Triangle::upper);
  const bool unit = GENERATE(false, true);
  const bool isLeft = side == Side::left;
  const bool isLower = triangle == Triangle::lower;
  const double diagonal = unit ? NAN : 4;
  const std::array<double, 4> t{diagonal, isLower ? 3 : NAN, isLower ? NAN : 3, diagonal};
  // The first unknown to be solved is 5, and the last has the right-hand side 11.
  const int64_t last = (isLower != isTransposed) == isLeft ? 1 : 0;
  const std::array<double, 2> x{5, 5};
  const double rightHandSide = 11;
  const Matrix unknowns{x.data(), isLeft ? 2 : 1};
  const Matrix ofT{t.data(), 2};
  const Call call{{.m = isLeft ? 2 : 1,
                   .n = isLeft ? 1 : 2,
                   .k = 2,
                   .input = DataType::f64,
                   .output = DataType::f64,
                   .layout = layoutOf(isLeft && isTransposed, !isLeft && isTransposed),
                   .operation = Operation::trsm,
                   .triangle = triangle,
                   .side = side,
                   .unitDiagonal = unit},
                  {isLeft ? ofT : unknowns, isLeft ? unknowns : ofT, unknowns, unknowns, {2}}};
  const CheckedProduct checked = productsToCheck(call).back();
  const auto agrees = [&](double found) {
    return checked.comparison.judge
        .on(checked.args.problem, checked.args.operands, isLeft ? Origin{last} : Origin{0, last},
            found, -1000, reinterpret_cast<const char*>(&rightHandSide))
        .agrees;
  };
  const double solution = (2 * 11 - 3 * 5) / (unit ? 1.0 : 4.0);
  CHECK(agrees(solution * (1 + 0x1p-50)));
  CHECK(!agrees(solution * (1 + 0x1p-40)));
  CHECK(!agrees(NAN));
}

struct Fp8Call {
  static constexpr int64_t kK = 256;
  static constexpr uint8_t kOne = 0x38;
  // What bf16 results allow of a sum whose terms all have one sign.
  static constexpr double kShare = (kK + 16) * 0x1p-23 + 0x1p-8 + 0x1p-5;

  std::vector<uint8_t> ones = std::vector<uint8_t>(144 * kK, kOne);
  std::vector<uint16_t> d = std::vector<uint16_t>(size_t{144} * 4);
  Call call{{.m = 144,
             .n = 4,
             .k = kK,
             .input = DataType::e4m3,
             .output = DataType::bf16,
             .layout = Layout::tn},
            {{ones.data(), kK}, {ones.data(), kK}, {d.data(), 144}, {d.data(), 144}}};
};

TEST_CASE_METHOD(Fp8Call, "Block scales enter the bound block by block", "[verify]") {
  const std::array<float, 8> squares{1, 1, 0, 0, 2, 8, 0, 0};
  const std::array<float, 8> vectors{1, 1, 1, 3, 1, 1, 1, 5};
  call.operands.scaleA = {squares.data(), false, true};
  call.operands.scaleB = {vectors.data(), true, true};
  CHECK(isNear(boundAt(call, {130, 3}), kShare * 128 * (2 * 3 + 8 * 5)));
}

TEST_CASE_METHOD(Fp8Call, "An FP8 D may round to the next number, but no further", "[verify]") {
  const float scale = 0x1p-4F;
  call.operands.fp8Output = {.scale = &scale, .format = Fp8Format::e4m3};
  CHECK(isNear(boundAt(call, {}), kShare * kK * scale + 0x1p-9));
  const auto [args, comparison] = productsToCheck(call).back();
  CHECK(comparison.judge.on(args.problem, args.operands, {}, 18, 16, nullptr).agrees);
  CHECK(!comparison.judge.on(args.problem, args.operands, {}, 20, 16, nullptr).agrees);
}

TEST_CASE("Each group is checked with its own sizes and scalars", "[verify]") {
  const std::array<double, 4> values{1, 2, 3, 4};
  const double* const array = values.data();
  const Matrix matrix{static_cast<const void*>(&array), 4};
  const Problem problem{.m = 1,
                        .n = 1,
                        .k = 4,
                        .input = DataType::f64,
                        .output = DataType::f64,
                        .layout = Layout::tn,
                        .pointerArrays = true};
  std::vector<Group> groups(2, {problem, {matrix, matrix, matrix, matrix}});
  groups[1].problem.k = 2;
  groups[1].operands.alpha = {-3};
  Call call{.problem = {.form = Form::grouped}, .groups = groups};
  CHECK(isNear(boundAt(call, {}), 18 * 0x1p-52 * 3 * (1 + 4)));
  CHECK(productsToCheck(call).size() == 2);
}

}  // namespace
}  // namespace switchblas
