#include "methods/int8_residues_panels.hpp"

#include <algorithm>
#include <limits>

#include "core/integer_math.hpp"
#include "core/scratch_layout.hpp"

namespace switchblas::residues {
namespace {

// Grids count a panel's columns and matrices in 16 bits.
constexpr int64_t kLongestSide = 1 << 16;
constexpr int64_t kMostMatrices = 1 << 12;
constexpr double kMostPanels = 1 << 14;

// The least multiple of `grain` that cuts `whole` into no more pieces than `most` does.
int64_t evened(int64_t whole, int64_t most, int64_t grain) {
  return roundUp(ceilDiv(whole, ceilDiv(whole, most)), grain);
}

// The next size to try; 0 after `grain`.
int64_t smaller(int64_t size, int64_t whole, int64_t grain) {
  return size > grain ? evened(whole, std::max(grain, size * 7 / 8 / grain * grain), grain) : 0;
}

class Search {
 public:
  explicit Search(const Problem& problem)
      : p_(problem),
        parts_(partsOf(problem)),
        planes_(planesOf(mostModuli(parts_), parts_)),
        resultBytes_(parts_ * (mostModuli(parts_) + int64_t{sizeof(int32_t)})) {
    const double lines = realProduct(p_.m + p_.n, p_.batch);
    offsets_.samples = place(sizeof(Verdict));
    offsets_.notes = place(realProduct(kSamples, parts_, sizeof(int32_t)));
    offsets_.measures = place(realProduct(lines, sizeof(LineNote)));
    offsets_.masks = place(realProduct(lines, segmentsOf(p_.k), sizeof(Measure)));
    offsets_.planesOfA = place(realProduct(ceilDiv(p_.m, kPatchRows), ceilDiv(p_.n, kPatchColumns),
                                           p_.batch, sizeof(PatchMask)));
    room_ = std::min(p_.scratchLimit, kLargestScratchLimit) - offsets_.planesOfA;
  }

  std::optional<PanelLayout> best() const {
    std::optional<PanelLayout> found;
    double least = std::numeric_limits<double>::infinity();
    for (int64_t k = evened(p_.k, kDeepestPanel, kStepDepth); k > 0;
         k = smaller(k, p_.k, kStepDepth)) {
      for (int64_t m = evened(p_.m, kLongestSide, kTileSide); m > 0;
           m = smaller(m, p_.m, kTileSide)) {
        const std::optional<PanelLayout> panel = widest(m, k);
        if (!panel) continue;
        if (panel->m >= p_.m && panel->n >= p_.n && panel->k >= p_.k) return placed(*panel);
        if (const double cost = costOf(*panel); cost < least) {
          least = cost;
          found = panel;
        }
      }
    }
    return found ? std::optional(placed(*found)) : std::nullopt;
  }

 private:
  // Returns where the next array starts.
  int64_t place(double bytes) { return offsets_.end += scratchBytesFor(bytes); }

  std::optional<PanelLayout> widest(int64_t m, int64_t k) const {
    const int64_t bytesOfA = planes_ * m * k;
    const int64_t bytesOfColumn = planes_ * k + resultBytes_ * m;
    const int64_t most =
        std::min((room_ - bytesOfA) / bytesOfColumn / kTileSide * kTileSide, kLongestSide);
    const bool isSquare = p_.operation == Operation::lowerTiles;
    if (most < (isSquare ? m : kTileSide)) return std::nullopt;
    const int64_t n = isSquare ? m : evened(p_.n, most, kTileSide);
    const int64_t matrices = std::min(room_ / (bytesOfA + n * bytesOfColumn), kMostMatrices);
    const PanelLayout panel{m, n, k, evened(p_.batch, matrices, 1)};
    return countOf(panel) <= kMostPanels ? std::optional(panel) : std::nullopt;
  }

  double countOf(const PanelLayout& panel) const {
    return realProduct(ceilDiv(p_.m, panel.m), ceilDiv(p_.n, panel.n), ceilDiv(p_.k, panel.k),
                       ceilDiv(p_.batch, panel.batch));
  }

  // What depends on the cut, as the bytes that memory would move in its time.
  double costOf(const PanelLayout& panel) const {
    constexpr double kBytesOfLaunches = 30e6;
    constexpr double kBytesOfIdleStep = 1e6;  // a product's last wave is half empty, on average
    const int64_t down = ceilDiv(p_.m, panel.m);
    const int64_t across = ceilDiv(p_.n, panel.n);
    const int64_t deep = ceilDiv(p_.k, panel.k);
    const double converted = realProduct(p_.m, deep > 1 ? across : 1) +
                             realProduct(p_.n, deep > 1 || across > 1 ? down : 1);
    return realProduct(converted, p_.k, p_.batch, planes_ + parts_ * int64_t{sizeof(double)}) +
           realProduct(2, deep, p_.m, p_.n, p_.batch, resultBytes_) +
           countOf(panel) *
               (kBytesOfLaunches + realProduct(kBytesOfIdleStep, panel.k / kStepDepth));
  }

  PanelLayout placed(PanelLayout panel) const {
    const int64_t results = panel.batch * panel.m * panel.n;
    Offsets& offsets = panel.offsets = offsets_;
    offsets.planesOfB = offsets.planesOfA + planes_ * panel.batch * panel.m * panel.k;
    offsets.bounds = offsets.planesOfB + planes_ * panel.batch * panel.n * panel.k;
    offsets.products = offsets.bounds + parts_ * results * int64_t{sizeof(int32_t)};
    offsets.end = offsets.bounds + resultBytes_ * results;
    return panel;
  }

  const Problem& p_;
  int parts_;
  int64_t planes_;
  int64_t resultBytes_;  // for each element
  Offsets offsets_;      // of what lasts through the call
  int64_t room_ = 0;     // for a panel
};

}  // namespace

std::optional<PanelLayout> layOutPanels(const Problem& problem) { return Search(problem).best(); }

}  // namespace switchblas::residues
