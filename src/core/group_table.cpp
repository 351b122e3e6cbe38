#include "core/group_table.hpp"

#include <tuple>

#include "core/kernel_spec.hpp"

namespace switchblas::grouped {
namespace {

Product productOf(const Group& group) {
  const auto& [p, o] = group;
  const auto narrow = [](int64_t value) { return static_cast<int>(value); };
  return {o.a.data,
          o.b.data,
          o.c.data,
          narrow(p.m),
          narrow(p.n),
          narrow(p.k),
          narrow(o.a.ld),
          narrow(o.b.ld),
          narrow(o.c.ld),
          static_cast<float>(o.alpha.value),
          static_cast<float>(o.beta.value)};
}

}  // namespace

bool fitsTables(std::span<const Group> groups, int64_t scratchLimit) {
  constexpr double kMaxTiles = 1 << 28;
  double strips = 0;
  double tiles = 0;
  for (const auto& [p, o] : groups) {
    if (std::max({p.m, p.n, p.k, o.a.ld, o.b.ld, o.c.ld}) > kMaxIndex) return false;
    if (p.k > 0 && (o.a.ld | o.b.ld) * sizeOf(p.input) % kFullAlignment != 0) return false;
    const double ofGroup =
        static_cast<double>(ceilDiv(p.n, kMaxWidth)) * static_cast<double>(p.batch);
    strips += ofGroup;
    tiles += ofGroup * static_cast<double>(ceilDiv(p.m, kTileRows));
  }
  return tiles <= kMaxTiles &&
         strips * kStripBytes + tiles * kTileBytes <= static_cast<double>(scratchLimit);
}

std::vector<GroupTable> tablesOf(std::span<const Group> groups) {
  std::vector<const Group*> sorted(groups.size());
  std::ranges::transform(groups, sorted.begin(), [](const Group& group) { return &group; });
  std::ranges::stable_sort(sorted, std::greater{}, [](const Group* group) {
    return std::tuple(group->problem.layout, group->problem.k, group->problem.n);
  });

  std::vector<GroupTable> tables;
  for (const Group* group : sorted) {
    const Layout layout = group->problem.layout;
    if (tables.empty() || tables.back().layout != layout || tables.back().count == kMaxGroups) {
      tables.emplace_back().layout = layout;
    }
    GroupTable& table = tables.back();
    const Entry entry{productOf(*group), table.strips, table.tiles};
    const int strips = entry.stripsPerMatrix(layout) * static_cast<int>(group->problem.batch);
    table.entries.at(static_cast<size_t>(table.count++)) = entry;
    table.strips += strips;
    table.tiles += strips * entry.tilesPerStrip();
  }
  return tables;
}

}  // namespace switchblas::grouped
