#include "tools/cli/bench_report.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "core/names.hpp"
#include "tools/harness/csv.hpp"
#include "tools/report/markup.hpp"
#include "tools/report/page.hpp"
#include "tools/report/results_file.hpp"

namespace switchblas::cli {
namespace {

using Json = nlohmann::ordered_json;
using report::Results;
using report::Row;
using report::Run;

class TableReport : public BenchReport {
 public:
  TableReport(std::ostream& out, const Run& run) : out_(out) {
    out_ << fmt::format(
                "{}, {} timing, {}.\nTimes are microseconds per call; errors are against FP64.\n\n",
                nameOfDevice(run), run.timing.empty() ? "unknown" : run.timing, conditionsOf(run))
         << fmt::format("{:<10} {:<32} {:>9} {:>9} {:>8} {:>7} {:>8} {:>8}  kernel\n", "suite",
                        "problem", "cuBLAS", "ours", "speed-up", "TFLOP/s", "its err", "our err")
         << std::flush;
  }

  void add(const Row& row) override {
    out_ << fmt::format("{:<10} {:<4} {:<27}", row.suite, row.type, shapeOf(row));
    if (row.isTimed()) {
      out_ << fmt::format(" {:9.2f} {:9.2f} {:8.2f} {:7.1f} {:8.1e} {:8.1e}  {} ({})",
                          row.cublasMicroseconds, row.microseconds, row.speedup(), row.teraflops,
                          row.cublasError, row.error, planOf(row), row.source);
    }
    out_ << (row.fault.empty() ? "" : "  FAILED, " + row.fault) << '\n' << std::flush;
  }

  void finish(const Results& results) override {
    if (results.rows.size() == 1) return;
    out_ << fmt::format("\n{:<10} {:<5} {:>5} {:>8} {:>6}  >= {:.2f}  >= {:.2f}  check\n", "suite",
                        "type", "rows", "speed-up", "worst", report::kKeepingUp, report::kLevel);
    for (const auto& [suite, type, score] : report::summarize(results.rows)) {
      out_ << fmt::format(
          "{:<10} {:<5} {:5} {:8.3f} {:6.2f} {:7.0f}% {:7.0f}%  {}{}\n", suite, type, score.rows,
          score.speedup, score.worstSpeedup, 100 * score.shareKeepingUp, 100 * score.shareLevel,
          score.faults == 0 ? "ok" : fmt::format("{} FAILED", score.faults),
          score.forwarded == 0 ? "" : fmt::format(", {} forwarded", score.forwarded));
    }
    out_ << std::flush;
  }

 private:
  std::ostream& out_;
};

class CsvReport : public BenchReport {
 public:
  CsvReport(std::ostream& out, Run run) : out_(out), run_(std::move(run)) {
    const Json fields = lineOf({});
    std::vector<std::string> names;
    for (const auto& field : fields.items()) names.push_back(field.key());
    writeLine(names);
  }

  void add(const Row& row) override {
    std::vector<std::string> cells;
    for (const Json& value : lineOf(row)) {
      if (value.is_string()) {
        cells.push_back(harness::csvCell(value.get<std::string>()));
      } else {
        cells.push_back(value.is_null() ? "" : fmt::format("{}", value.get<double>()));
      }
    }
    writeLine(cells);
  }

 private:
  Json lineOf(const Row& row) const {
    Json fields = fieldsOf(row);
    fields.update(fieldsOf(run_));
    return fields;
  }

  void writeLine(const std::vector<std::string>& cells) {
    for (const std::string& cell : cells) out_ << cell << (&cell == &cells.back() ? '\n' : ',');
    out_ << std::flush;
  }

  std::ostream& out_;
  Run run_;
};

class JsonReport : public BenchReport {
 public:
  JsonReport(std::ostream& out, const Run& run) : out_(out) {
    const Json fields = fieldsOf(run);
    out_ << '{';
    for (const auto& field : fields.items())
      out_ << Json(field.key()) << ": " << field.value() << ", ";
    out_ << R"("rows": [)";
  }

  void add(const Row& row) override { writeItem(fieldsOf(row)); }

  void finish(const Results& results) override {
    out_ << "\n], \"groups\": [";
    isFirstItem_ = true;
    for (const report::Group& group : report::summarize(results.rows)) writeItem(fieldsOf(group));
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

// A page or a chart, which needs all the rows before it can begin.
class DocumentReport : public BenchReport {
 public:
  using Renderer = std::string (*)(const Results&);

  DocumentReport(std::ostream& out, Renderer render) : out_(out), render_(render) {}

  void finish(const Results& results) override { out_ << render_(results) << std::flush; }

 private:
  std::ostream& out_;
  Renderer render_;
};

}  // namespace

Run runOf(const DeviceInfo& device, const RaceRules& rules) {
  const harness::Effort& effort = rules.effort;
  return {.device = device.name,
          .timing = effort.eager ? "eager" : "graph",
          .rounds = effort.rounds,
          .peakGigabytesPerSecond = device.memoryBytesPerSecond / 1e9,
          .betweenKernels = !effort.backToBack,
          .warm = effort.warm,
          .heldSms = effort.heldSms,
          .forwarding = rules.forwarding,
          .data = std::string(rules.data ? nameOfKind(*rules.data) : "")};
}

Row resultOf(const BenchRow& row) {
  const Problem& problem = row.shape.problem;
  return {.suite = row.shape.suite,
          .type = std::string(typeCellOf(row.shape)),
          .layout = std::string(layoutCellOf(row.shape)),
          .m = problem.m,
          .n = roomFor(problem, row.shape.spread).n,
          .leastN = row.shape.spread.least,
          .k = problem.k,
          .batch = problem.batch,
          .output = std::string(nameOf(problem.output)),
          .precision = std::string(nameOf(problem.precision)),
          .readsC = problem.readsC,
          .epilogue = std::string(kEpilogueNames.at(static_cast<size_t>(problem.epilogue))),
          .scaling = std::string(kScalingNames.at(static_cast<size_t>(problem.scaling))),
          .operation = std::string(operationCellOf(row.shape)),
          .triangle = std::string(isGemm(problem.operation)
                                      ? ""
                                      : kTriangleNames.at(static_cast<size_t>(problem.triangle))),
          .side = std::string(problem.operation == Operation::trsm
                                  ? kSideNames.at(static_cast<size_t>(problem.side))
                                  : ""),
          .unitDiagonal = problem.unitDiagonal,
          .cublasMicroseconds = row.cublasMicroseconds,
          .microseconds = row.microseconds,
          .teraflops = row.teraflops(),
          .flopsPerByte = report::flopsPerByteOf(row.shape),
          .cublasError = row.cublasError,
          .error = row.error,
          .kernel = row.choice.kernel,
          .splitK = row.choice.splitK,
          .reduction = row.choice.reduction,
          .source = row.choice.source,
          .fault = row.fault};
}

std::unique_ptr<BenchReport> BenchReport::start(Format format, std::ostream& out, const Run& run) {
  if (format == Format::csv) return std::make_unique<CsvReport>(out, run);
  if (format == Format::json) return std::make_unique<JsonReport>(out, run);
  if (format == Format::html) return std::make_unique<DocumentReport>(out, report::htmlPage);
  if (format == Format::svg) return std::make_unique<DocumentReport>(out, report::svgChart);
  return std::make_unique<TableReport>(out, run);
}

}  // namespace switchblas::cli
