#include <algorithm>
#include <cmath>
#include <numbers>

#include "tools/report/charts.hpp"
#include "tools/report/plot.hpp"

namespace switchblas::report {
namespace {

// Horizontal places are percentages of the width, and vertical ones pixels.
constexpr double kNameWidth = 20;
constexpr double kLeft = 23;
constexpr double kRight = 82;
constexpr int kTop = 22;
constexpr int kLineHeight = 30;
constexpr int kBarHeight = 20;
constexpr int kBottomMargin = 22;
constexpr int kMaxTicks = 7;

struct Line {
  std::string name;
  Rows rows;
  Score score = scoreOf(rows);
};

double placeOf(const LogAxis& axis, double speedup) {
  return std::lerp(kLeft, kRight, axis.shareOf(speedup));
}

Markup grid(const LogAxis& axis, int bottom) {
  Markup marks = markup(R"(<text class="faint middle" x="{:.2f}%" y="13">cuBLAS</text>)"
                        R"(<text class="faint end" x="100%" y="13">mean</text>)",
                        placeOf(axis, 1));
  for (const double tick : axis.ticks(kMaxTicks)) {
    marks +=
        markup(R"(<line class="{0}" x1="{1:.2f}%" x2="{1:.2f}%" y1="{2}" y2="{3}"/>)"
               R"(<text class="faint middle" x="{1:.2f}%" y="{3}" dy="16">{4}×</text>)",
               tick == 1 ? "rule" : "grid", placeOf(axis, tick), kTop - 3, bottom, tickLabel(tick));
  }
  return marks;
}

Markup dots(const LogAxis& axis, const Rows& rows, int middle) {
  Markup marks;
  double scatter = 0.5;
  for (const Row* row : rowsWhere(rows, &Row::isTimed)) {
    marks += markup(
        R"(<circle class="dot {}" cx="{:.2f}%" cy="{:.1f}" r="2.3"><title>{}</title></circle>)",
        verdictOf(*row), placeOf(axis, row->speedup()), middle + (scatter - 0.5) * (kBarHeight - 5),
        describe(*row));
    // Steps of the golden ratio keep neighbours apart, and the file the same from run to run.
    scatter = std::fmod(scatter + std::numbers::phi, 1);
  }
  return marks;
}

Markup draw(const LogAxis& axis, const Line& line, int middle) {
  const double one = placeOf(axis, 1);
  const double mean = line.score.speedup > 0 ? placeOf(axis, line.score.speedup) : one;
  // The inner svg cuts off a name that would run into the bars.
  Markup marks =
      markup(R"(<svg width="{0}%"><text y="{1}" dy="4">{2}<title>{2}</title></text></svg>)",
             kNameWidth, middle, line.name);
  marks += markup(R"(<rect class="bar {}" x="{:.2f}%" width="{:.2f}%" y="{}" height="{}"/>)",
                  verdictOf(line.score), std::min(one, mean), std::abs(mean - one),
                  middle - kBarHeight / 2, kBarHeight);
  marks += dots(axis, line.rows, middle);
  marks += markup(R"(<line class="mean" x1="{0:.2f}%" x2="{0:.2f}%" y1="{1}" y2="{2}"/>)", mean,
                  middle - kBarHeight / 2, middle + kBarHeight / 2);
  marks += markup(R"(<text class="strong end {}" x="100%" y="{}" dy="4">{}</text>)"
                  "\n",
                  verdictOf(line.score), middle, times(line.score.speedup));
  return marks;
}

}  // namespace

SuiteChart suiteChart(const Rows& rows) {
  LogAxis axis(2, 1);
  axis.include(0.5);
  for (const Row* row : rowsWhere(rows, &Row::isTimed)) axis.include(row->speedup());

  std::vector<Line> lines;
  for (const auto& [suite, members] : groupBy(rows, &Row::suite))
    lines.push_back({nameOfSuite(suite), members});
  std::ranges::stable_sort(lines, std::greater(),
                           [](const Line& line) { return line.score.speedup; });
  if (lines.size() > 1) lines.push_back({"all rows", rows});

  const int bottom = kTop + kLineHeight * static_cast<int>(lines.size());
  Markup marks = grid(axis, bottom);
  if (lines.size() > 1)
    marks += markup(R"(<line class="rule" x2="100%" y1="{0}" y2="{0}"/>)", bottom - kLineHeight);
  int middle = kTop - kLineHeight / 2;
  for (const Line& line : lines) marks += draw(axis, line, middle += kLineHeight);

  const int height = bottom + kBottomMargin;
  return {
      markup(
          R"(<svg class="chart" role="img" aria-label="Speed-up by suite" width="100%" height="{}">{}</svg>)",
          height, marks),
      height};
}

}  // namespace switchblas::report
