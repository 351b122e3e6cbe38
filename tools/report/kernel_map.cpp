#include <algorithm>
#include <bit>
#include <cmath>

#include "core/integer_math.hpp"
#include "tools/report/charts.hpp"
#include "tools/report/plot.hpp"

namespace switchblas::report {
namespace {

constexpr int kMaxCellsPerSide = 12;
constexpr int kFamilyColours = 7;  // c0 to c6 in the style sheet; any further families share c7

// "wgmma" for sm90_wgmma_bf16_tn_128x256x64_s4_c2.
std::string familyOf(std::string kernel) {
  const bool namesArchitecture =
      kernel.starts_with("sm") && kernel.find_first_not_of("0123456789", 2) > 2;
  if (namesArchitecture) kernel.erase(0, kernel.find('_') + 1);
  return kernel.substr(0, kernel.find('_'));
}

// Gives the families their colours, in the order of how many rows they win.
class Palette {
 public:
  explicit Palette(const Rows& rows) : losses_(rowsWhere(rows, &Row::loses).size()) {
    std::map<std::string, size_t> wins;
    for (const Row* row : rowsWhere(rows, &Row::wins)) ++wins[familyOf(row->kernel)];
    families_.assign(wins.begin(), wins.end());
    std::ranges::stable_sort(families_, std::greater(), &Family::second);
    for (; families_.size() > kFamilyColours; families_.pop_back())
      others_ += families_.back().second;
  }

  std::string classOf(const Row& row) const {
    if (row.loses()) return "loss";
    return fmt::format("c{}", std::ranges::find(families_, familyOf(row.kernel), &Family::first) -
                                  families_.begin());
  }

  Markup legend() const {
    Markup items;
    const auto add = [&](const std::string& colour, const std::string& name, size_t wins) {
      items += markup(R"(<li><i class="{}"></i>{}, {})", colour, name, counted(wins, "row"));
    };
    int index = 0;
    for (const auto& [name, wins] : families_) add(fmt::format("c{}", index++), name, wins);
    if (others_ > 0) add(fmt::format("c{}", index), "others", others_);
    add("loss", "cuBLAS", losses_);
    return markup(R"(<ul class="legend">{}</ul>)", items);
  }

 private:
  using Family = std::pair<std::string, size_t>;

  std::vector<Family> families_;
  size_t others_ = 0;
  size_t losses_;
};

// Cuts sizes into ranges that start at the powers of a power of two.
class Cells {
 public:
  explicit Cells(const Rows& rows) {
    int64_t largest = 1;
    for (const Row* row : rows) largest = std::max({largest, row->m, row->n});
    bits_ = static_cast<int>(ceilDiv(bitsOf(largest), kMaxCellsPerSide));
  }

  double ratio() const { return std::exp2(bits_); }
  double startOf(int64_t size) const { return std::exp2(roundDown(bitsOf(size) - 1)); }

  LogAxis axisFor(const Rows& rows, int64_t Row::*size) const {
    LogAxis axis(ratio(), startOf(rows.front()->*size));
    for (const Row* row : rows) {
      axis.include(startOf(row->*size));
      axis.include(startOf(row->*size) * ratio());
    }
    return axis;
  }

 private:
  static int bitsOf(int64_t size) {
    return static_cast<int>(std::bit_width(static_cast<uint64_t>(size)));
  }
  int roundDown(int bits) const { return bits - bits % bits_; }

  int bits_;
};

Markup stripes(const Plot& plot, const Cells& cells, const Palette& palette, Rows rows) {
  constexpr double kGap = 1;
  const double m = cells.startOf(rows.front()->m);
  const double n = cells.startOf(rows.front()->n);
  const double top = plot.y(n * cells.ratio()) + kGap;
  const double width =
      (plot.x(m * cells.ratio()) - plot.x(m) - 2 * kGap) / static_cast<double>(rows.size());
  std::ranges::stable_sort(rows, {}, [&](const Row* row) { return palette.classOf(*row); });
  Markup marks;
  double left = plot.x(m) + kGap;
  for (const Row* row : rows) {
    marks += markup(
        R"(<rect class="cell {}" x="{:.2f}" y="{:.1f}" width="{:.2f}" height="{:.1f}"><title>{}</title></rect>)",
        palette.classOf(*row), left, top, width, plot.y(n) - kGap - top, describe(*row));
    left += width;
  }
  return marks;
}

}  // namespace

Markup kernelMaps(const Rows& rows) {
  const Rows shown = rowsWhere(rows, [](const Row& row) { return row.fault.empty(); });
  if (shown.empty()) return markup("<p>Every row failed.</p>");
  const Palette palette(shown);
  const Cells cells(shown);
  const Plot plot{cells.axisFor(shown, &Row::m), cells.axisFor(shown, &Row::n), "m", "n"};

  Markup figures;
  for (const auto& [type, members] : groupBy(shown, &Row::type)) {
    std::map<std::pair<double, double>, Rows> byCell;
    for (const Row* row : members)
      byCell[{cells.startOf(row->m), cells.startOf(row->n)}].push_back(row);
    Markup marks;
    for (const auto& [corner, inCell] : byCell) marks += stripes(plot, cells, palette, inCell);
    figures += plot.figure(markup("<b>{}</b> {}", type, counted(members.size(), "row")), marks);
  }
  return markup(
      R"(<p>The colour is the family of the faster kernel. Rows that fall in one cell, at any k,
layout or batch, get a stripe each. Point at a stripe for its shape and kernel.</p>
{}<div class="figures">{}</div>)",
      palette.legend(), figures);
}

}  // namespace switchblas::report
