#include "tools/cli/bench_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "tools/harness/csv.hpp"

namespace switchblas::cli {
namespace {

using Json = nlohmann::ordered_json;
using Rows = std::vector<const BenchRow*>;

const char* timingOf(bool eager) { return eager ? "eager" : "graph"; }

BenchGroup groupOf(const std::string& suite, const std::string& type, const Rows& rows) {
  BenchGroup group{.suite = suite, .type = type, .rows = static_cast<int>(rows.size())};
  int timed = 0;
  int keepingUp = 0;
  double logSum = 0;
  for (const BenchRow* row : rows) {
    if (!row->fault.empty()) ++group.faults;
    if (!row->isTimed()) continue;
    const double speedup = row->speedup();
    logSum += std::log(speedup);
    group.worstSpeedup = ++timed == 1 ? speedup : std::min(group.worstSpeedup, speedup);
    if (speedup >= kKeepingUp) ++keepingUp;
  }
  if (timed == 0) return group;
  group.speedup = std::exp(logSum / timed);
  group.shareKeepingUp = static_cast<double>(keepingUp) / group.rows;
  return group;
}

// Five digits say all that was measured. Null stands for what was not.
Json rounded(double value, bool measured = true) {
  if (!measured || !std::isfinite(value)) return nullptr;
  return std::strtod(fmt::format("{:.5g}", value).c_str(), nullptr);
}

// The fields of a row in both formats for scripts. As CSV they make a shape file again.
Json fieldsOf(const BenchRow& row) {
  const Problem& problem = row.shape.problem;
  const bool timed = row.isTimed();
  return {{"suite", row.shape.suite},
          {"type", shapeTypeOf(problem)},
          {"layout", nameOf(problem.layout)},
          {"m", problem.m},
          {"n", problem.n},
          {"k", problem.k},
          {"batch", problem.batch},
          {"output", nameOf(problem.output)},
          {"precision", nameOf(problem.precision)},
          {"cublas_us", rounded(row.cublasMicroseconds, timed)},
          {"switchblas_us", rounded(row.microseconds, timed)},
          {"speedup", rounded(row.speedup(), timed)},
          {"tflops", rounded(row.teraflops(), timed)},
          {"cublas_error", rounded(row.cublasError, timed)},
          {"switchblas_error", rounded(row.error, timed)},
          {"kernel", row.choice.kernel},
          {"split_k", row.choice.splitK},
          {"reduction", row.choice.reduction},
          {"source", row.choice.source},
          {"status", row.fault.empty() ? "ok" : row.fault}};
}

class TableReport : public BenchReport {
 public:
  TableReport(std::ostream& out, const DeviceInfo& device, bool eager) : out_(out) {
    out_ << fmt::format(
                "{}, {} timing. Times are microseconds per call; errors are against FP64.\n\n",
                device.name, timingOf(eager))
         << fmt::format("{:<10} {:<32} {:>9} {:>9} {:>8} {:>7} {:>8} {:>8}  kernel\n", "suite",
                        "problem", "cuBLAS", "ours", "speed-up", "TFLOP/s", "its err", "our err")
         << std::flush;
  }

  void add(const BenchRow& row) override {
    const Problem& p = row.shape.problem;
    const std::string problem =
        fmt::format("{:<4} {} {}x{}x{}{}", shapeTypeOf(p), nameOf(p.layout), p.m, p.n, p.k,
                    p.batch > 1 ? fmt::format(" x{}", p.batch) : "");
    out_ << fmt::format("{:<10} {:<32}", row.shape.suite, problem);
    if (row.isTimed()) {
      const harness::LastChoice& choice = row.choice;
      const std::string split =
          choice.splitK > 1 ? fmt::format(" {}/{}", choice.reduction, choice.splitK) : "";
      out_ << fmt::format(" {:9.2f} {:9.2f} {:8.2f} {:7.1f} {:8.1e} {:8.1e}  {}{} ({})",
                          row.cublasMicroseconds, row.microseconds, row.speedup(), row.teraflops(),
                          row.cublasError, row.error, choice.kernel, split, choice.source);
    }
    out_ << (row.fault.empty() ? "" : "  FAILED, " + row.fault) << '\n' << std::flush;
  }

  void finish(std::span<const BenchGroup> groups) override {
    if (groups.back().rows == 1) return;
    out_ << fmt::format("\n{:<10} {:<5} {:>5} {:>8} {:>6} {:>8}  check\n", "suite", "type", "rows",
                        "speed-up", "worst", fmt::format(">= {:.2f}", kKeepingUp));
    for (const BenchGroup& group : groups) {
      out_ << fmt::format("{:<10} {:<5} {:5} {:8.3f} {:6.2f} {:7.0f}%  {}\n", group.suite,
                          group.type, group.rows, group.speedup, group.worstSpeedup,
                          100 * group.shareKeepingUp,
                          group.faults == 0 ? "ok" : fmt::format("{} FAILED", group.faults));
    }
    out_ << std::flush;
  }

 private:
  std::ostream& out_;
};

class CsvReport : public BenchReport {
 public:
  explicit CsvReport(std::ostream& out) : out_(out) {
    const Json fields = fieldsOf({});
    std::vector<std::string> names;
    for (const auto& field : fields.items()) names.push_back(field.key());
    writeLine(names);
  }

  void add(const BenchRow& row) override {
    std::vector<std::string> cells;
    for (const Json& value : fieldsOf(row)) {
      if (value.is_string()) {
        cells.push_back(harness::csvCell(value.get<std::string>()));
      } else {
        cells.push_back(value.is_null() ? "" : fmt::format("{}", value.get<double>()));
      }
    }
    writeLine(cells);
  }

  void finish(std::span<const BenchGroup> /*groups*/) override {}

 private:
  void writeLine(const std::vector<std::string>& cells) {
    for (const std::string& cell : cells) out_ << cell << (&cell == &cells.back() ? '\n' : ',');
    out_ << std::flush;
  }

  std::ostream& out_;
};

class JsonReport : public BenchReport {
 public:
  JsonReport(std::ostream& out, const DeviceInfo& device, bool eager) : out_(out) {
    out_ << R"({"device": )" << Json(device.name) << R"(, "timing": )" << Json(timingOf(eager))
         << R"(, "rows": [)";
  }

  void add(const BenchRow& row) override { writeItem(fieldsOf(row)); }

  void finish(std::span<const BenchGroup> groups) override {
    out_ << "\n], \"groups\": [";
    isFirstItem_ = true;
    for (const BenchGroup& group : groups) {
      writeItem({{"suite", group.suite},
                 {"type", group.type},
                 {"rows", group.rows},
                 {"faults", group.faults},
                 {"speedup", rounded(group.speedup, group.speedup > 0)},
                 {"worst_speedup", rounded(group.worstSpeedup, group.speedup > 0)},
                 {"share_keeping_up", rounded(group.shareKeepingUp)}});
    }
    out_ << "\n]}\n" << std::flush;
  }

 private:
  void writeItem(const Json& item) {
    out_ << (isFirstItem_ ? "\n  " : ",\n  ") << item << std::flush;
    isFirstItem_ = false;
  }

  std::ostream& out_;
  bool isFirstItem_ = true;
};

}  // namespace

std::vector<BenchGroup> summarize(std::span<const BenchRow> rows) {
  std::map<std::string, std::map<std::string, Rows>> bySuite;
  std::map<std::string, Rows> byType;
  Rows all;
  for (const BenchRow& row : rows) {
    const std::string type(shapeTypeOf(row.shape.problem));
    bySuite[row.shape.suite][type].push_back(&row);
    byType[type].push_back(&row);
    all.push_back(&row);
  }
  std::vector<BenchGroup> groups;
  for (const auto& [suite, types] : bySuite) {
    Rows inSuite;
    for (const auto& [type, members] : types) {
      if (members.size() < all.size()) groups.push_back(groupOf(suite, type, members));
      inSuite.insert(inSuite.end(), members.begin(), members.end());
    }
    if (types.size() > 1 && bySuite.size() > 1) groups.push_back(groupOf(suite, "all", inSuite));
  }
  if (byType.size() > 1 && bySuite.size() > 1) {
    for (const auto& [type, members] : byType) groups.push_back(groupOf("all", type, members));
  }
  groups.push_back(groupOf("all", "all", all));
  return groups;
}

std::unique_ptr<BenchReport> BenchReport::start(Format format, std::ostream& out,
                                                const DeviceInfo& device, bool eager) {
  if (format == Format::csv) return std::make_unique<CsvReport>(out);
  if (format == Format::json) return std::make_unique<JsonReport>(out, device, eager);
  return std::make_unique<TableReport>(out, device, eager);
}

}  // namespace switchblas::cli
