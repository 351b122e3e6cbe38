// Replays, on the CPU, the way of a packed value into an instruction of the mma_pair family, by
// what the PTX manual says that ldmatrix and prmt do.
#include <map>
#include <set>
#include <tuple>

#include "kernels/mma_pair/config.hpp"
#include "tests/support/catch.hpp"

using namespace switchblas;
using namespace switchblas::mma_pair;

namespace {

constexpr int kLanes = 32;

using Label = std::tuple<Half, int, int>;  // then the line, and the place along k
using Word = std::array<Label, 2>;
using Memory = std::map<int64_t, Label>;  // by offset in bytes

// One step of one tile, as pack.cu writes it and the feeder copies it. Lines count from the tile's.
Memory stagedStep(bool isA, int lines) {
  constexpr int kBatch = 1;
  constexpr int kStep = 2;
  const PackedOperand operand{.batchBytes = 1 << 20, .lines = 3 * lines, .steps = 4};
  Memory memory;
  for (int line = 0; line < lines; ++line) {
    for (int k = 0; k < kStepDepth; ++k) {
      const int64_t first = operand.unitRowAt(kBatch, kStep, lines + line, k / kUnitSide) +
                            int64_t{2} * (k % kUnitSide) - operand.stepAt(kBatch, kStep, lines);
      memory[first] = {isA ? Half::hi : Half::lo, line, k};
      memory[first + int64_t{kUnits} * kUnitBytes] = {isA ? Half::lo : Half::hi, line, k};
    }
  }
  return memory;
}

Word loadedBy(int lane, int matrix, const Memory& memory, bool isA, int offset) {
  const int word = offset + offsetOfLane(isA, 8 * matrix + lane / 4) + lane % 4 * 4;
  return {memory.at(word), memory.at(word + 2)};
}

}  // namespace

TEST_CASE("ldmatrix gives each lane the packed values that mma.sync expects of it", "[kernels]") {
  const bool isA = GENERATE(true, false);
  const Half half = GENERATE(Half::hi, Half::lo);
  const int strips = isA ? 2 : 1;
  for (const Blocking& blocking : kConfigs) {
    const int lines = isA ? blocking.tile.m : blocking.tile.n;
    const Memory memory = stagedStep(isA, lines);
    REQUIRE(memory.begin()->first == 0);
    REQUIRE(memory.rbegin()->first == lines * kPackedStepBytes - 2);
    for (int first = 0; first < lines; first += 8 * strips) {
      for (int unit = 0; unit < kUnits; unit += 4 / strips) {
        for (int i = 0; i < 4 * kLanes; ++i) {
          const int lane = i % kLanes;
          const int matrix = i / kLanes;
          const int line = first + matrix % strips * 8 + lane / 4;
          const int k = (unit + matrix / strips) * 8 + lane % 4 * 2;
          REQUIRE(loadedBy(lane, matrix, memory, isA, offsetOfUnit(isA, half, first, unit)) ==
                  Word{Label{half, line, k}, Label{half, line, k + 1}});
        }
      }
    }
  }
}

TEST_CASE("Both parts of one value share a word of a crossed operand", "[kernels]") {
  const auto permuted = [](uint32_t selector) {
    constexpr uint64_t kWords = 0xb1b1'b0b0'a1a1'a0a0;  // values 0 and 1 of parts a and b
    uint32_t word = 0;
    for (int i = 0; i < 4; ++i) word |= (kWords >> 8 * (selector >> 4 * i & 7) & 0xff) << 8 * i;
    return word;
  };
  CHECK(permuted(kFirstOfBoth) == 0xb0b0'a0a0);
  CHECK(permuted(kSecondOfBoth) == 0xb1b1'a1a1);
}

TEST_CASE("The fallback's runs fill a step once, without bank conflicts", "[kernels]") {
  constexpr int kRun = 8;
  for (const Blocking& blocking : kConfigs) {
    for (const int lines : {blocking.tile.m, blocking.tile.n}) {
      const int threads = blocking.threads();
      std::set<int> starts;
      for (int nth = 0; nth < lines * kStepDepth / (kRun * threads); ++nth) {
        // 16 bytes for each of 8 lanes make one wavefront.
        for (int first = 0; first < threads; first += 8) {
          std::set<int> banks;
          for (int thread = first; thread < first + 8; ++thread) {
            const Spot spot = spotOfRun(lines, kRun, threads, thread, nth);
            REQUIRE((spot.line < lines && spot.along < kStepDepth && spot.along % kRun == 0));
            starts.insert(spot.line * kFloatsPerLine + spot.along);
            banks.insert((spot.line * kFloatsPerLine + spot.along) % 32 / 4);
          }
          REQUIRE(banks.size() == 8);
        }
      }
      CHECK(std::ssize(starts) == lines * kStepDepth / kRun);
    }
  }
}

TEST_CASE("An item reads the notes of the slice that the pack pass gave its steps", "[kernels]") {
  const KernelSpec spec = describe(kConfigs.front());
  const int slices = GENERATE(1, 3, 7);
  const Schedule schedule = makeSchedule(
      {.m = 300, .n = 200, .k = 1000, .batch = 2}, spec,
      {.splitK = slices, .reduction = slices == 1 ? Reduction::none : Reduction::twoPass});
  REQUIRE(schedule.workCount == 12 * slices);
  for (int item = 0; item < schedule.workCount; ++item) {
    const Work work = schedule.at(item);
    const int slice = sliceOf(schedule, work);
    REQUIRE(slice < slices);
    CHECK(schedule.at(slice).firstStep == work.firstStep);
  }
}

TEST_CASE("Each mma_pair kernel fits the card with the least shared memory", "[kernels]") {
  for (const Blocking& blocking : kConfigs)
    CHECK(residentBlocks(describe(blocking), describedDevice("l40s").value()) > 0);
}
