#include <random>

#include "core/group_table.hpp"
#include "tests/support/catch.hpp"

namespace switchblas::grouped {
namespace {

Group groupOf(int64_t m, int64_t n, int64_t k, int64_t matrices = 1, Layout layout = Layout::tn) {
  return {{.m = m, .n = n, .k = k, .batch = matrices, .input = DataType::bf16, .layout = layout},
          {.a = {.ld = 4096}, .b = {.ld = 4096}, .c = {.ld = m}}};
}

// For each tile, the columns of its strip; 0 if no strip claims it, and -1 if several do.
std::vector<int> columnsOfTiles(const GroupTable& table) {
  std::vector<int> tiles(table.tiles);
  for (int strip = 0; strip < table.strips; ++strip) {
    const StripPlace place = table.placeOf(strip);
    for (int down = 0; down < table.entries[place.entry].tilesPerStrip(); ++down) {
      int& tile = tiles.at(place.firstTile + down * place.tileStride);
      tile = tile == 0 ? place.columns : -1;
    }
  }
  return tiles;
}

TEST_CASE("Strips cover every matrix of every group, and their tiles the list", "[grouped]") {
  std::minstd_rand random(GENERATE(1, 2, 3));
  const auto upTo = [&](int64_t most) { return 1 + static_cast<int64_t>(random()) % most; };
  std::vector<Group> groups;
  int64_t elements = 0;
  for (int i = 0; i < 700; ++i) {
    const Problem& p = groups
                           .emplace_back(groupOf(upTo(900), upTo(i % 4 == 0 ? 5000 : 600), upTo(3),
                                                 upTo(3), static_cast<Layout>(upTo(4) - 1)))
                           .problem;
    elements += p.m * p.n * p.batch;
  }
  REQUIRE(fitsTables(groups));
  const std::vector<GroupTable> tables = tablesOf(groups);
  CHECK(tables.size() == 8);

  int misplaced = 0;
  for (const GroupTable& table : tables) {
    StripPlace expected{};
    for (int strip = 0; strip < table.strips; ++strip) {
      const StripPlace place = table.placeOf(strip);
      const Product& product = table.entries[place.entry].product;
      if (place.entry != expected.entry) expected.matrix = 0;
      if (place.matrix != expected.matrix || place.column != expected.column ||
          place.column % widthGrainOf(table.layout) != 0 || place.columns > kMaxWidth) {
        ++misplaced;
      }
      elements -= int64_t{product.m} * place.columns;
      const int end = place.column + place.columns;
      expected = {place.entry, place.matrix + end / product.n, end % product.n};
    }
    CHECK(std::ranges::min(columnsOfTiles(table)) > 0);
  }
  CHECK(misplaced == 0);
  CHECK(elements == 0);
}

TEST_CASE("Clusters share out every tile once", "[grouped]") {
  const int tiles = GENERATE(1, 5, 66, 67, 131, 132, 133, 1000);
  const int clusters = std::min(tiles, GENERATE(57, 66));
  std::vector<int> taken(tiles);
  for (int cluster = 0; cluster < clusters; ++cluster) {
    const Share share{tiles, clusters, cluster};
    CHECK(share.turns() > 0);
    for (int turn = 0; turn < share.turns(); ++turn) ++taken.at(share.tileAt(turn));
  }
  CHECK(std::ranges::count(taken, 1) == tiles);
}

TEST_CASE("Ragged groups give every cluster about the same work", "[grouped]") {
  constexpr int kClusters = 66;
  std::minstd_rand random(GENERATE(1, 2, 3));
  std::vector<Group> groups(64);
  for (Group& group : groups) group = groupOf(4096, 1 + static_cast<int>(random() % 512), 2048);
  const GroupTable table = tablesOf(groups).front();
  const std::vector<int> columns = columnsOfTiles(table);
  std::vector<int> work(kClusters);
  for (int cluster = 0; cluster < kClusters; ++cluster) {
    const Share share{table.tiles, kClusters, cluster};
    for (int turn = 0; turn < share.turns(); ++turn) work[cluster] += columns[share.tileAt(turn)];
  }
  CHECK(std::ranges::max(work) - std::ranges::min(work) <= kMaxWidth);
}

TEST_CASE("Odd leading dimensions and huge groups do not fit the tables", "[grouped]") {
  std::vector groups{groupOf(64, 64, 64), groupOf(65, 63, 61)};
  CHECK(fitsTables(groups));
  groups[1].operands.b.ld = 68;
  CHECK_FALSE(fitsTables(groups));
  groups[1].problem.k = 0;
  CHECK(fitsTables(groups));
  CHECK_FALSE(fitsTables(std::vector{groupOf(int64_t{1} << 31, 1, 1)}));
  CHECK_FALSE(fitsTables(std::vector{groupOf(1, 1, 1, int64_t{1} << 40)}));
}

}  // namespace
}  // namespace switchblas::grouped
