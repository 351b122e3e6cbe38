// Holds AccumulatorLayout to the layout that the PTX manual gives for the D of mma.sync and wgmma.
#include "kernels/parts/accumulator_layout.hpp"

#include <utility>
#include <vector>

#include "tests/support/catch.hpp"

using namespace switchblas;

namespace {

constexpr unsigned kRows = 64;
constexpr unsigned kColumns = 256;

using Holder = std::pair<unsigned, int>;  // a thread, and one of its accumulators

// The other way round from the layout: from an element to who holds it.
Holder holderOf(unsigned row, unsigned column) {
  const unsigned warp = row / 16;
  const unsigned lane = row % 8 * 4 + column % 8 / 2;
  const unsigned inFour = (row % 16 < 8 ? 0 : 2) + column % 2;
  return {32 * warp + lane, static_cast<int>(column / 8 * 4 + inFour)};
}

}  // namespace

TEST_CASE("Each element of a wgmma's result is in the accumulator that names it", "[kernels]") {
  std::vector<Holder> wrong;
  for (unsigned row = 0; row < kRows; ++row) {
    for (unsigned column = 0; column < kColumns; ++column) {
      const auto [thread, i] = holderOf(row, column);
      const AccumulatorLayout layout{thread};
      if (layout.row(i) != row || layout.column(i) != column) wrong.emplace_back(thread, i);
    }
  }
  CHECK(wrong.empty());
}

TEST_CASE("A warp's first four accumulators are the 16 x 8 block of one mma", "[kernels]") {
  const auto placesOf = [](unsigned lane) {
    std::vector<std::pair<unsigned, unsigned>> places;
    const AccumulatorLayout layout{lane};
    for (int i = 0; i < 4; ++i) places.emplace_back(layout.row(i), layout.column(i));
    return places;
  };
  using Places = decltype(placesOf(0));
  CHECK(placesOf(0) == Places{{0, 0}, {0, 1}, {8, 0}, {8, 1}});
  CHECK(placesOf(6) == Places{{1, 4}, {1, 5}, {9, 4}, {9, 5}});
  CHECK(placesOf(31) == Places{{7, 6}, {7, 7}, {15, 6}, {15, 7}});
}

TEST_CASE("The parts of an accumulator's place agree with the whole", "[kernels]") {
  for (unsigned thread = 0; thread < 128; ++thread) {
    const AccumulatorLayout layout{thread};
    CHECK(layout.firstRowOfWarp() + layout.firstRowInWarp() == layout.row(0));
  }
  for (int i = 0; i < 128; ++i) {
    const int nthColumn = i / 4 * 2 + i % 2;
    CHECK(AccumulatorLayout::indexOf(AccumulatorLayout::half(i), nthColumn) == i);
    CHECK(AccumulatorLayout::pairOffset(i) == AccumulatorLayout::columnOffset(i - i % 2));
  }
}
