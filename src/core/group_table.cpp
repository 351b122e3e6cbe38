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

// Upper bounds, as doubles because a call that does not fit may overflow 64 bits.
struct Work {
  double strips = 0;
  double tiles = 0;

  double bytes() const { return strips * kStripBytes + tiles * kTileBytes; }
};

Work workOf(std::span<const Group> groups) {
  Work work;
  for (const auto& [p, operands] : groups) {
    const double strips =
        static_cast<double>(ceilDiv(p.n, kMaxWidth)) * static_cast<double>(p.batch);
    work.strips += strips;
    work.tiles += strips * static_cast<double>(ceilDiv(p.m, kTileRows));
  }
  return work;
}

}  // namespace

bool fitsTables(std::span<const Group> groups, int64_t scratchLimit) {
  constexpr double kMaxTiles = 1 << 28;
  for (const auto& [p, o] : groups) {
    if (std::max({p.m, p.n, p.k, o.a.ld, o.b.ld, o.c.ld}) > kMaxIndex) return false;
    if (p.k > 0 && (o.a.ld | o.b.ld) * sizeOf(p.input) % kFullAlignment != 0) return false;
  }
  const Work work = workOf(groups);
  return work.tiles <= kMaxTiles && work.bytes() <= static_cast<double>(scratchLimit);
}

int64_t scratchBytesOf(std::span<const Group> groups) {
  return static_cast<int64_t>(workOf(groups).bytes());
}

std::vector<GroupTable> tablesOf(std::span<const Group> groups) {
  // Falling layout, k and n, and then in the caller's order.
  std::vector<std::tuple<Layout, int64_t, int64_t, int64_t>> keys;
  keys.reserve(groups.size());
  for (const auto& [p, operands] : groups) keys.emplace_back(p.layout, p.k, p.n, -std::ssize(keys));
  std::ranges::sort(keys, std::greater{});

  std::vector<GroupTable> tables;
  for (const auto& key : keys) {
    const Group* const group = &groups[static_cast<size_t>(-std::get<3>(key))];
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
