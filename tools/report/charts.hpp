// The charts of the page, as inline SVG that style.hpp colours.
#pragma once

#include "tools/report/markup.hpp"

namespace switchblas::report {

// A bar for each suite's mean and a dot for each row. It fills any width, and its text keeps its
// size.
struct SuiteChart {
  Markup svg;
  int height = 0;
};

SuiteChart suiteChart(const Rows& rows);

// For each type, both libraries' rates over flops per byte, under the roofs of memory and
// arithmetic.
Markup rooflines(const Run& run, const Rows& rows);

// For each type, the family of the faster kernel over m and n.
Markup kernelMaps(const Rows& rows);

}  // namespace switchblas::report
