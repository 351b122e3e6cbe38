#include "tools/report/plot.hpp"

#include <algorithm>
#include <cmath>

#include "core/integer_math.hpp"

namespace switchblas::report {
namespace {

constexpr int kWidth = 340;
constexpr int kHeight = 280;
constexpr int kLeft = 54;
constexpr int kRight = kWidth - 16;
constexpr int kTop = 8;
constexpr int kBottom = kHeight - 38;
constexpr int kMaxTicks = 8;

}  // namespace

LogAxis::LogAxis(double base, double firstValue)
    : base_(base),
      lowest_(static_cast<int>(std::floor(exponentOf(firstValue)))),
      highest_(lowest_ + 1) {}

void LogAxis::include(double value) {
  lowest_ = std::min(lowest_, static_cast<int>(std::floor(exponentOf(value))));
  highest_ = std::max(highest_, static_cast<int>(std::ceil(exponentOf(value))));
}

double LogAxis::least() const { return std::pow(base_, lowest_); }
double LogAxis::most() const { return std::pow(base_, highest_); }

double LogAxis::shareOf(double value) const {
  return (exponentOf(value) - lowest_) / (highest_ - lowest_);
}

std::vector<double> LogAxis::ticks(int limit) const {
  const auto step = ceilDiv(highest_ - lowest_ + 1, limit);
  std::vector<double> values;
  for (int exponent = lowest_; exponent <= highest_; ++exponent) {
    if (exponent % step == 0) values.push_back(std::pow(base_, exponent));
  }
  return values;
}

double LogAxis::exponentOf(double value) const { return std::log2(value) / std::log2(base_); }

std::string tickLabel(double value) {
  const double thousand = std::exp2(std::round(std::log2(value))) == value ? 1024 : 1000;
  std::string_view prefix;
  for (const std::string_view next : {"K", "M", "G", "T"}) {
    if (value < thousand) break;
    value /= thousand;
    prefix = next;
  }
  return fmt::format("{:.3g}{}", value, prefix);
}

double Plot::x(double value) const { return std::lerp(kLeft, kRight, across.shareOf(value)); }
double Plot::y(double value) const { return std::lerp(kBottom, kTop, up.shareOf(value)); }

Markup Plot::figure(const Markup& caption, const Markup& marks) const {
  Markup axes =
      markup(R"(<path class="grid" d="M{} {}H{}V{}H{}Z"/>)", kLeft, kTop, kRight, kBottom, kLeft);
  for (const double tick : across.ticks(kMaxTicks)) {
    axes += markup(R"(<path class="grid" d="M{0:.1f} {1}V{2}"/>)"
                   R"(<text class="faint middle" x="{0:.1f}" y="{2}" dy="15">{3}</text>)",
                   x(tick), kTop, kBottom, tickLabel(tick));
  }
  for (const double tick : up.ticks(kMaxTicks)) {
    axes += markup(R"(<path class="grid" d="M{1} {0:.1f}H{2}"/>)"
                   R"(<text class="faint end" x="{1}" y="{0:.1f}" dx="-5" dy="4">{3}</text>)",
                   y(tick), kLeft, kRight, tickLabel(tick));
  }
  axes += markup(R"(<text class="faint middle" x="{}" y="{}">{}</text>)", (kLeft + kRight) / 2,
                 kHeight - 5, acrossName);
  axes +=
      markup(R"svg(<text class="faint middle" transform="rotate(-90)" x="{}" y="11">{}</text>)svg",
             -(kTop + kBottom) / 2, upName);
  return markup(
      R"(<figure><figcaption>{}</figcaption>)"
      R"(<svg class="chart" role="img" aria-label="{} over {}" viewBox="0 0 {} {}">{}{}</svg></figure>)"
      "\n",
      caption, upName, acrossName, kWidth, kHeight, axes, marks);
}

}  // namespace switchblas::report
