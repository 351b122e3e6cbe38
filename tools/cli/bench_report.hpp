// What `switchblas bench` prints: each row as it finishes, then a summary.
#pragma once

#include <memory>
#include <ostream>
#include <span>

#include "tools/cli/bench_race.hpp"

namespace switchblas::cli {

// The rows of one suite and type; "all" stands for every suite, or every type.
struct BenchGroup {
  std::string suite;
  std::string type;
  int rows = 0;
  int faults = 0;
  double speedup = 0;  // geometric mean over the rows that were timed
  double worstSpeedup = 0;
  double shareKeepingUp = 0;  // of all rows, those at kKeepingUp or better
};

constexpr double kKeepingUp = 0.9;

// Ends with the group of all rows. Leaves out totals that would repeat another group.
std::vector<BenchGroup> summarize(std::span<const BenchRow> rows);

class BenchReport {
 public:
  enum class Format : uint8_t { table, csv, json };

  // Writes the report's opening to `out`, which must outlive it.
  static std::unique_ptr<BenchReport> start(Format format, std::ostream& out,
                                            const DeviceInfo& device, bool eager);
  virtual ~BenchReport() = default;

  virtual void add(const BenchRow& row) = 0;
  virtual void finish(std::span<const BenchGroup> groups) = 0;
};

}  // namespace switchblas::cli
