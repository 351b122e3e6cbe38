// What the charts share: logarithmic axes, and a small framed plot with two of them.
#pragma once

#include "tools/report/markup.hpp"

namespace switchblas::report {

// Spans whole powers of `base`, and grows to hold the values that it is shown.
class LogAxis {
 public:
  LogAxis(double base, double firstValue);

  void include(double value);

  double least() const;
  double most() const;

  // 0 at least(), and 1 at most().
  double shareOf(double value) const;

  // Evenly spaced powers, and no more than `limit`. 1 is among them if the axis holds it.
  std::vector<double> ticks(int limit) const;

 private:
  double exponentOf(double value) const;

  double base_;
  int lowest_;
  int highest_;
};

// Such as 0.01, 256, 4K and 1M. A power of two counts 1024 to a K.
std::string tickLabel(double value);

// Small enough for a phone, so that a page lays several side by side instead of stretching one.
struct Plot {
  LogAxis across;
  LogAxis up;
  std::string_view acrossName;
  std::string_view upName;

  double x(double value) const;
  double y(double value) const;

  // Draws the axes behind `marks`.
  Markup figure(const Markup& caption, const Markup& marks) const;
};

}  // namespace switchblas::report
