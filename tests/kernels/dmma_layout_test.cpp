// How the dmma kernels read the swizzled tiles that TMA leaves in shared memory.
#include <set>

#include "kernels/dmma/config.hpp"
#include "tests/support/catch.hpp"

using namespace switchblas;

namespace {

tma::OperandTile tileOfA(Layout layout) {
  return dmma::Config{.layout = layout, .m = 128, .n = 64}.stage().a();
}

}  // namespace

TEST_CASE("A quad's slots read each element of a dmma tile once", "[kernels]") {
  const tma::OperandTile tile = tileOfA(GENERATE(Layout::nn, Layout::tn));
  std::set<unsigned> offsets;
  for (unsigned row = 0; row < 128; ++row) {
    for (unsigned i = 0; i < 16; ++i) {
      offsets.insert(dmma::offsetOf(tile, row, dmma::depthOf(i / 4, i % 4)));
    }
  }
  CHECK(offsets.size() == 2048);
  CHECK(*offsets.rbegin() + 8 == static_cast<unsigned>(tile.bytes()));
}

// Shared memory serves 8-byte loads half a warp at a time.
TEST_CASE("No load of a dmma tile has a bank conflict", "[kernels]") {
  const tma::OperandTile tile = tileOfA(GENERATE(Layout::nn, Layout::tn));
  for (unsigned firstRow = 0; firstRow < 128; firstRow += 4) {
    for (unsigned slot = 0; slot < 4; ++slot) {
      std::set<unsigned> banks;
      for (unsigned lane = 0; lane < 16; ++lane) {
        banks.insert(dmma::offsetOf(tile, firstRow + lane / 4, dmma::depthOf(lane % 4, slot)) %
                     128);
      }
      CAPTURE(firstRow, slot);
      CHECK(banks.size() == 16);
    }
  }
}
