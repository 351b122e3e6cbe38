#include "core/fp8_modes.hpp"

#include "tests/support/catch.hpp"

namespace switchblas {
namespace {

int64_t indexOf(bool isVector, int line, int64_t depth, Extent stored) {
  const ScaleRun run = scaleRunOf(isVector, line, stored);
  return run.first + depth / kScaleBlock * run.stride;
}

TEST_CASE("Vectors of block scales are contiguous across lines", "[core][fp8]") {
  constexpr Extent kStored{272, 208};
  CHECK(indexOf(true, 0, 127, kStored) == 0);
  CHECK(indexOf(true, 207, 0, kStored) == 207);
  CHECK(indexOf(true, 0, 128, kStored) == 208);
  CHECK(indexOf(true, 207, 271, kStored) == 3 * 208 - 1);
  CHECK(indexOf(true, 1, 1 << 20, {1 << 21, 1 << 20}) == (int64_t{1} << 33) + 1);
}

TEST_CASE("Squares of block scales are contiguous along k, padded to four", "[core][fp8]") {
  CHECK(indexOf(false, 127, 127, {272, 208}) == 0);
  CHECK(indexOf(false, 0, 271, {272, 208}) == 2);
  CHECK(indexOf(false, 128, 0, {272, 208}) == 4);
  CHECK(indexOf(false, 128, 0, {512, 208}) == 4);
  CHECK(indexOf(false, 256, 512, {528, 260}) == 2 * 8 + 4);
}

TEST_CASE("The FP8 mode follows from D's format and B's scales", "[core][fp8]") {
  CHECK(fp8ModeOf({.scaling = Scaling::vector}) == Fp8Mode::plain);
  CHECK(fp8ModeOf({.scaling = Scaling::blocks}) == Fp8Mode::vectorsOfB);
  CHECK(fp8ModeOf({.scaling = Scaling::squaresOfA}) == Fp8Mode::vectorsOfB);
  CHECK(fp8ModeOf({.scaling = Scaling::squaresOfB}) == Fp8Mode::squaresOfB);
  CHECK(fp8ModeOf({.fp8Output = Fp8Format::e5m2}) == Fp8Mode::output);
}

}  // namespace
}  // namespace switchblas
