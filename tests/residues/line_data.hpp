// The kinds of data that FP64 products are tried on, made on the host.
#pragma once

#include <string_view>
#include <vector>

#include "core/problem.hpp"

namespace switchblas::test {

// The rows of op(A) or the columns of op(B), one after the other, through all batches. The parts
// of a complex element are neighbours.
struct LineData {
  int64_t length = 0;  // in doubles
  std::vector<double> values;

  double* line(int64_t index) { return values.data() + index * length; }
  const double* line(int64_t index) const { return values.data() + index * length; }
};

struct Factors {
  LineData a;
  LineData b;
};

enum class Expected : uint8_t {
  anyRoute,
  kept,     // by the guard, throughout
  refused,  // as a whole
};

struct Kind {
  std::string_view name;
  Expected route = Expected::anyRoute;
  bool isExact = false;
};

const std::vector<Kind>& allKinds();

// The kind is in A, and B has what suits it. Throws if there is no such kind.
Factors factorsOf(std::string_view kind, const Problem& problem, uint64_t seed);

}  // namespace switchblas::test
