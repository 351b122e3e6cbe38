// What `switchblas bench` writes: each row as it finishes, then a summary or a document.
#pragma once

#include <memory>
#include <ostream>

#include "tools/cli/bench_race.hpp"
#include "tools/report/results.hpp"

namespace switchblas::cli {

report::Run runOf(const DeviceInfo& device, const RaceRules& rules);
report::Row resultOf(const BenchRow& row);

class BenchReport {
 public:
  enum class Format : uint8_t { table, csv, json, html, svg };

  // Writes the report's opening to `out`, which must outlive it.
  static std::unique_ptr<BenchReport> start(Format format, std::ostream& out,
                                            const report::Run& run);
  virtual ~BenchReport() = default;

  virtual void add(const report::Row& /*row*/) {}
  virtual void finish(const report::Results& /*results*/) {}
};

}  // namespace switchblas::cli
