#include "core/schedule.hpp"

#include <map>
#include <random>
#include <tuple>

#include "core/legality.hpp"
#include "tests/support/catch.hpp"

using namespace switchblas;

TEST_CASE("Divisor agrees with integer division", "[core]") {
  std::mt19937 random(1);
  int wrong = 0;
  for (int trial = 0; trial < 200000; ++trial) {
    const int divisor = std::max(1, static_cast<int>(random() >> (1 + random() % 31)));
    const int dividend = trial % 4 == 0 ? INT32_MAX : static_cast<int>(random() >> 1);
    wrong += Divisor(divisor).divide(dividend) == dividend / divisor ? 0 : 1;
  }
  CHECK(wrong == 0);
}

TEST_CASE("A schedule covers each step of each tile once, in order", "[core]") {
  const DeviceInfo device = describedDevice("h100").value();
  std::mt19937 random(2);
  const auto upTo = [&](int most) { return 1 + static_cast<int>(random() % most); };
  std::map<Reduction, int> checked;
  for (int trial = 0; trial < 2000; ++trial) {
    const KernelSpec spec{.tile = {64 * upTo(3), 8 * upTo(32), 64},
                          .cluster = {upTo(2), upTo(2)},
                          .splitsK = true,
                          .reducesInCluster = true};
    const Problem problem{.m = upTo(3000), .n = upTo(2000), .k = upTo(2000), .batch = upTo(3)};
    const auto reduction = static_cast<Reduction>(random() % 3);
    const Plan plan{0, reduction == Reduction::none ? 1 : 1 + upTo(8), reduction, upTo(20)};
    if (!supports(spec, plan, problem, device)) continue;
    ++checked[reduction];

    const Schedule schedule = makeSchedule(problem, spec, plan);
    std::map<std::tuple<int, int, int>, int> stepsDone;
    bool valid = true;
    for (int index = 0; index < schedule.workCount; ++index) {
      const Work work = schedule.at(index);
      int& done = stepsDone[{work.batch, work.row, work.column}];
      valid = valid && work.firstStep == done && work.steps > 0 && work.batch < problem.batch &&
              work.row >= 0 && work.row < problem.m && work.row % schedule.tileRows == 0 &&
              work.column < problem.n && work.column % schedule.tileColumns == 0 &&
              work.slot == (reduction == Reduction::none ? -1 : index);
      done += work.steps;
    }
    for (const auto& [tile, done] : stepsDone) valid = valid && done == schedule.steps;
    INFO(toString(problem));
    REQUIRE(valid);
    REQUIRE(static_cast<int64_t>(stepsDone.size()) == tileCount(problem, spec));
  }
  CHECK(checked.size() == 3);
}

TEST_CASE("Slice by slice, all tiles of a matrix take each part of k together", "[core]") {
  const KernelSpec spec{.tile = {64, 64, 64}, .splitsK = true};
  const int slices = GENERATE(2, 7);
  const int64_t batch = GENERATE(1, 3);
  const Problem problem{.m = 300, .n = GENERATE(64, 130), .k = 4000, .batch = batch};
  const Schedule schedule = makeSchedule(problem, spec, {0, slices, Reduction::twoPass});
  const int tiles = schedule.tilesPerMatrix.value();
  int turn = 0;
  for (int matrix = 0; matrix < batch; ++matrix) {
    for (int slice = 0; slice < slices; ++slice) {
      for (int tile = 0; tile < tiles; ++tile) {
        REQUIRE(schedule.sliceBySlice(turn++) == (matrix * tiles + tile) * slices + slice);
      }
    }
  }
  CHECK(turn == schedule.workCount);
}

TEST_CASE("A folded schedule covers the lower triangle with about half of the tiles", "[core]") {
  const Tile tile =
      GENERATE(Tile{128, 128, 64}, Tile{256, 128, 64}, Tile{128, 256, 64}, Tile{192, 192, 64});
  const KernelSpec spec{.tile = tile, .persistent = true};
  const bool readsC = GENERATE(false, true);
  for (int side = 1; side < 5000; side += 37) {
    const Problem problem{.m = side,
                          .n = side,
                          .k = 64,
                          .batch = 2,
                          .readsC = readsC,
                          .operation = Operation::lowerTiles};
    const Schedule schedule = makeSchedule(problem, spec, {.band = 1 + side % 7});
    std::map<std::tuple<int, int, int>, int> visits;
    bool valid = true;
    for (int index = 0; index < schedule.workCount; ++index) {
      const Work work = schedule.fold(schedule.at(index));
      const int count = ++visits[{work.batch, work.row, work.column}];
      valid = valid && work.row >= 0 && work.row < side && work.column >= 0 && work.column < side &&
              (count == 1 || !readsC);
    }
    for (int row = 0; row < side; row += kLowerGrain) {
      for (int column = 0; column <= row; column += kLowerGrain) {
        valid = valid && visits.contains({1, row - row % tile.m, column - column % tile.n});
      }
    }
    CAPTURE(side, tile.m, tile.n, readsC);
    REQUIRE(valid);
    REQUIRE(schedule.workCount == tileCount(problem, spec));
    const int64_t whole = tileCount(asWholeGemm(problem), spec);
    REQUIRE(schedule.workCount <= (side > 3000 && !readsC ? whole * 6 / 10 : whole));
  }
}

TEST_CASE("Only a long launch of small tiles that fill the GPU waits for it to idle", "[core]") {
  const DeviceInfo device = describedDevice("h100").value();
  KernelSpec spec{.tile = {64, 128, 64}, .persistent = true};
  Problem problem{.m = 1024, .n = 1024, .k = 4096};
  REQUIRE(waitsForIdleGpu(problem, spec, device));
  SECTION("a short k") { problem.k = 1024; }
  SECTION("half of the SMs") { problem.n = 512; }
  SECTION("tiles that share no A") { problem = {.m = 8192, .n = 128, .k = 4096}; }
  SECTION("a large tile") {
    spec.tile = {128, 128, 64};
    problem.n = 2048;
  }
  SECTION("multicast") { spec.cluster = {2, 1}; }
  CHECK_FALSE(waitsForIdleGpu(problem, spec, device));
}
