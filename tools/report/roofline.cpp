#include <algorithm>

#include "tools/report/charts.hpp"
#include "tools/report/plot.hpp"

namespace switchblas::report {
namespace {

double cublasTeraflopsOf(const Row& row) { return row.teraflops / row.speedup(); }
double bestTeraflopsOf(const Row& row) { return std::max(row.teraflops, cublasTeraflopsOf(row)); }

// The device's peak if it is known, and else the most that any row moved.
double terabytesPerSecondOf(const Run& run, const Rows& rows) {
  if (run.peakGigabytesPerSecond > 0) return run.peakGigabytesPerSecond / 1000;
  double most = 0;
  for (const Row* row : rows) most = std::max(most, bestTeraflopsOf(*row) / row->flopsPerByte);
  return most;
}

// One pair of axes for all types, so that their plots can be compared.
Plot plotFor(const Rows& rows) {
  Plot plot{
      {10, rows.front()->flopsPerByte}, {10, rows.front()->teraflops}, "flops per byte", "TFLOP/s"};
  for (const Row* row : rows) {
    plot.across.include(row->flopsPerByte);
    plot.up.include(row->teraflops);
    plot.up.include(cublasTeraflopsOf(*row));
  }
  return plot;
}

// Each roof is drawn only where it is the lower one, and inside the frame.
Markup roofs(const Plot& plot, double bandwidth, double rate) {
  const auto inFrame = [&](double flopsPerByte) {
    return std::clamp(flopsPerByte, plot.across.least(), plot.across.most());
  };
  const double foot = inFrame(plot.up.least() / bandwidth);
  const double ridge = inFrame(rate / bandwidth);
  return markup(R"(<path class="roof" d="M{:.1f} {:.1f}L{:.1f} {:.1f}"/>)"
                R"(<path class="roof dashed" d="M{:.1f} {:.1f}H{:.1f}"/>)",
                plot.x(foot), plot.y(foot * bandwidth), plot.x(ridge), plot.y(ridge * bandwidth),
                plot.x(ridge), plot.y(rate), plot.x(plot.across.most()));
}

Markup roofline(const Plot& plot, double bandwidth, const std::string& type, const Rows& rows) {
  double rate = 0;
  Markup rivals;
  Markup ours;
  for (const Row* row : rows) {
    rate = std::max(rate, bestTeraflopsOf(*row));
    const double x = plot.x(row->flopsPerByte);
    const double y = plot.y(row->teraflops);
    rivals += markup(R"(<path class="rival" d="M{0:.1f} {1:.1f}V{2:.1f}"/>)"
                     R"(<circle class="rival" cx="{0:.1f}" cy="{2:.1f}" r="2.3"/>)",
                     x, y, plot.y(cublasTeraflopsOf(*row)));
    ours += markup(
        R"(<circle class="dot {}" cx="{:.1f}" cy="{:.1f}" r="2.8"><title>{}</title></circle>)",
        verdictOf(*row), x, y, describe(*row));
  }
  return plot.figure(markup("<b>{}</b> up to {:.4g} TFLOP/s", type, rate),
                     markup("{}{}{}", roofs(plot, bandwidth, rate), rivals, ours));
}

}  // namespace

Markup rooflines(const Run& run, const Rows& rows) {
  const Rows shown =
      rowsWhere(rows, [](const Row& row) { return row.fault.empty() && row.flopsPerByte > 0; });
  if (shown.empty()) return markup("<p>No row can be placed on it.</p>");
  const double bandwidth = terabytesPerSecondOf(run, shown);
  const Plot plot = plotFor(shown);
  Markup figures;
  for (const auto& [type, members] : groupBy(shown, &Row::type))
    figures += roofline(plot, bandwidth, type, members);
  return markup(R"(<p>Bytes are those of A, B and C, moved once. The slope is {}, {:.3g} TB/s.
The dashed roof is the best rate that either library reached for the type.</p>
<ul class="legend"><li><i class="win"></i>switchblas, faster<li><i class="loss"></i>switchblas, slower
<li><i class="ring"></i>cuBLAS</ul>
<div class="figures">{}</div>)",
                run.peakGigabytesPerSecond > 0 ? "the device's peak bandwidth"
                                               : "the highest bandwidth in this run",
                bandwidth, figures);
}

}  // namespace switchblas::report
