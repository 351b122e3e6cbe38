// A stage's barrier expects bytesInside(). If the boxes that are loaded came to any other sum, the
// kernel would hang.
#include "kernels/tma/stage_layout.hpp"

#include "tests/support/catch.hpp"

using namespace switchblas;

TEST_CASE("A stage expects the bytes of the boxes that reach into the matrix", "[kernels]") {
  const tma::StageLayout stage{.input = GENERATE(DataType::bf16, DataType::f64),
                               .layout = GENERATE(Layout::nn, Layout::nt),
                               .m = 128,
                               .n = GENERATE(32, 96, 256),
                               .cluster = {GENERATE(1, 2, 4), 1}};
  const tma::OperandTile tile = stage.b();
  for (int rowsLeft = -300; rowsLeft < 300; ++rowsLeft) {
    int lines = 0;
    for (int box = 0; box < tile.sharers * tile.strips; ++box) {
      if (tile.kMajor) {
        lines += std::clamp(rowsLeft - box * tile.boxLines(), 0, tile.boxLines());
      } else if (box / tile.sharers * stage.k() < rowsLeft) {
        lines += tile.boxLines();
      }
    }
    REQUIRE(tile.bytesInside(rowsLeft) == lines * tma::kLineBytes);
  }
  CHECK(tile.bytesInside(kMaxIndex) == tile.bytes());
}
