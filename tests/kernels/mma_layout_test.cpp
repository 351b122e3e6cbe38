// Replays, on the CPU, the shared-memory traffic of every mma and simt configuration: the copies
// that fill a stage, and the loads that must then give each lane what the PTX manual says it holds.
#include <set>
#include <utility>
#include <vector>

#include "kernels/mma/config.hpp"
#include "kernels/simt/config.hpp"
#include "tests/support/catch.hpp"

using namespace switchblas;

namespace {

constexpr int kLanes = 32;
constexpr uint32_t kBase = 3 * kBankRowBytes;

using Label = std::pair<int, int>;  // an element's place along m or n, and along k
constexpr Label kUnwritten{-1, -1};

// Whether `lanes` neighbouring lanes at a time, each moving `bytes`, need only one wavefront.
template <class AddressOf>
bool isFreeOfConflicts(int lanes, int bytes, AddressOf addressOf) {
  for (int first = 0; first < kLanes; first += lanes) {
    std::set<uint32_t> words;
    std::set<uint32_t> banks;
    for (int lane = first; lane < first + lanes; ++lane) {
      for (int byte = 0; byte < bytes; byte += 4) words.insert((addressOf(lane) + byte) / 4);
    }
    for (const uint32_t word : words) banks.insert(word % (kBankRowBytes / 4));
    if (banks.size() != words.size()) return false;
  }
  return true;
}

// One tile in shared memory, filled as TileLoader fills it.
class Stage {
 public:
  Stage(StagedTile tile, int threads) : labels_(kBase + bytesOf(tile), kUnwritten) {
    int written = 0;
    for (int copy = 0; copy < copiesPerThread(tile, threads); ++copy) {
      const Spot delta = spotOfCopy(tile, threads, copy);
      const auto targetOf = [&](int thread) {
        return movedBy(tile, kBase + offsetOf(tile, spotOfThread(tile, thread)), delta);
      };
      faults += !isFreeOfConflicts(kBankRowBytes / tile.copyBytes, tile.copyBytes, targetOf);
      for (int thread = 0; thread < threads; ++thread) {
        const Spot own = spotOfThread(tile, thread);
        if (own.line >= tile.size.line) continue;
        faults += targetOf(thread) % tile.copyBytes != 0;
        for (int i = 0; i < tile.copyBytes / tile.elementBytes; ++i, ++written) {
          const Spot place =
              spotOf(tile.kMajor, own.along + delta.along + i, own.line + delta.line);
          Label& label = labels_.at(targetOf(thread) + i * tile.elementBytes);
          faults += label != kUnwritten;
          label = {place.along, place.line};
        }
      }
    }
    faults += written != tile.size.along * tile.size.line;
  }

  void expect(uint32_t address, Label label) { faults += labels_.at(address) != label; }

  int faults = 0;

 private:
  std::vector<Label> labels_;
};

// Checks one group of words of the fragment that lies `side` and `k` past a warp's `corner`.
void checkGroup(Stage& stage, StagedTile tile, bool isA, Label corner, int side, int k, int group) {
  const int bytes = tile.elementBytes;
  const int perWord = mma::elementsPerWord(bytes);
  const int depth = mma::depthOfGroup(bytes);
  const auto addressOf = [&](int lane, int extraSide, int extraK) {
    const Spot first = mma::spotOfLane(tile, isA, corner.first, corner.second, lane);
    return movedBy(tile, kBase + offsetOf(tile, first),
                   spotOf(tile.kMajor, side + extraSide, k + extraK));
  };
  for (int strip = 0; strip < 2; ++strip) {
    for (int i = 0; i < perWord; ++i) {
      // mma numbers the registers of A by strip first, and takes each strip of B on its own.
      const int matrix = isA ? strip + group % 2 * 2 : strip * 2 + group % 2;
      const auto rowOf = [&](int lane) { return addressOf(lane, 0, group / 2 * 2 * depth); };
      const auto sourceOf = [&](int lane) {
        if (!mma::loadsMatrices(tile.kMajor, bytes)) {
          return addressOf(lane, strip * 8, group * depth + i);
        }
        const int inStrip = lane / 4;
        const int inGroup = lane % 4 * perWord + i;
        return tile.kMajor ? rowOf(8 * matrix + inStrip) + inGroup * bytes
                           : rowOf(8 * matrix + inGroup) + inStrip * bytes;
      };
      stage.faults += mma::loadsMatrices(tile.kMajor, bytes)
                          ? !isFreeOfConflicts(8, 16, rowOf)
                          : !isFreeOfConflicts(bytes == 8 ? 16 : kLanes, bytes, sourceOf);
      for (int lane = 0; lane < kLanes; ++lane) {
        stage.expect(sourceOf(lane), {corner.first + side + strip * 8 + lane / 4,
                                      corner.second + k + group * depth + lane % 4 * perWord + i});
      }
    }
  }
}

int faultsOf(const mma::Config& config, bool isA) {
  const Blocking blocking = config.blocking;
  const StagedTile tile = isA ? mma::tileOfA(config) : mma::tileOfB(config);
  const Tile size = blocking.warpTile();
  Stage stage(tile, blocking.threads());
  stage.faults += bytesOf(tile) % kBankRowBytes != 0 || size.k % config.atom.k != 0;
  for (int warp = 0; warp < blocking.threads() / kLanes; ++warp) {
    const Tile corner = cornerOfWarp(blocking, warp);
    for (int side = 0; side < (isA ? size.m : size.n); side += mma::kFragmentSide) {
      for (int k = 0; k < size.k; k += config.atom.k) {
        for (int group = 0; group * mma::depthOfGroup(tile.elementBytes) < config.atom.k; ++group) {
          checkGroup(stage, tile, isA, {isA ? corner.m : corner.n, corner.k}, side, k, group);
        }
      }
    }
  }
  return stage.faults;
}

int faultsOf(const simt::Config& config, bool isA) {
  const Blocking blocking = config.blocking;
  const StagedTile tile = isA ? simt::tileOfA(config) : simt::tileOfB(config);
  const int span = isA ? blocking.tile.m : blocking.tile.n;
  Stage stage(tile, blocking.threads());
  for (int side = 0; side < span; ++side) {
    for (int k = 0; k < blocking.tile.k; ++k) {
      const uint32_t quad = kBase + offsetOf(tile, spotOf(tile.kMajor, side / 4 * 4, k));
      stage.faults += quad % 16 != 0;
      stage.expect(quad + side % 4 * sizeof(float), {side, k});
    }
  }
  stage.faults += !isFreeOfConflicts(16, 16, [&](int lane) {
    const Tile corner = simt::cornerOfLane(lane);
    return offsetOf(tile, spotOf(tile.kMajor, isA ? corner.m : corner.n, 0));
  });
  return stage.faults;
}

template <class Configs>
void checkAll(const Configs& configs) {
  for (size_t index = 0; index < configs.size(); ++index) {
    INFO("configuration " << index);
    CHECK(faultsOf(configs[index], true) == 0);
    CHECK(faultsOf(configs[index], false) == 0);
  }
}

}  // namespace

TEST_CASE("mma fragments hold the right elements, without bank conflicts", "[kernels]") {
  checkAll(mma::kConfigs);
}

TEST_CASE("simt tiles hold the right elements, without bank conflicts", "[kernels]") {
  checkAll(simt::kConfigs);
}

TEST_CASE("The lanes of a simt warp share out its accumulators", "[kernels]") {
  std::set<Label> quads;
  for (int lane = 0; lane < kLanes; ++lane) {
    quads.emplace(simt::cornerOfLane(lane).m, simt::cornerOfLane(lane).n);
  }
  CHECK(quads.size() == kLanes);
  CHECK(*quads.rbegin() == Label{28, 12});
}
