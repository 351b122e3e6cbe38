#include "heuristics/handicap.hpp"

#include <algorithm>

namespace switchblas {
namespace {

// TF32 gives up 13 bits.
constexpr double kTf32Handicap = 1.1;
// Small tiles fill waves well and so win races, but at a program's sustained power they often fall
// this far behind those that ask L2 for less.
constexpr double kTrafficHandicap = 1.1;

bool reachesPowerLimit(const Problem& problem) {
  return sizeOf(problem.input) == 2 && std::min({problem.m, problem.n, problem.k}) >= 1536 &&
         flopsOf(problem) >= 1e11;
}

// Whether it loads more for each product than a tile of 128 x 256. A cluster shares its loads.
bool hasHeavyTraffic(const KernelSpec& spec) {
  const int rows = spec.tile.m * spec.cluster.m;
  const int columns = spec.tile.n * spec.cluster.n;
  return (rows + columns) * 128 * 256 > (128 + 256) * rows * columns;
}

}  // namespace

double handicapOf(const KernelSpec& spec, const Problem& problem) {
  if (roundsToTf32(spec.arithmetic)) return kTf32Handicap;
  return hasHeavyTraffic(spec) && reachesPowerLimit(problem) ? kTrafficHandicap : 1;
}

}  // namespace switchblas
