#include "tools/report/results_file.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/problem_fields.hpp"
#include "tools/harness/csv.hpp"
#include "tools/harness/shape_cells.hpp"
#include "tools/harness/text.hpp"

namespace switchblas::report {
namespace {

using Json = nlohmann::ordered_json;
using harness::Cells;

constexpr size_t kMaxFileBytes = size_t{64} << 20;
constexpr size_t kMaxQuotedBytes = 40;
constexpr size_t kMaxTypes = 64;  // each gets a column and two charts

// Every measure lies between these, which keeps ratios and logarithms finite.
constexpr double kLeastMeasure = 1e-15;
constexpr double kMostMeasure = 1e15;

constexpr std::array kMeasureColumns{"cublas_us",    "switchblas_us",    "tflops",
                                     "cublas_error", "switchblas_error", "flops_per_byte",
                                     "peak_gb_per_s"};

constexpr const char* kNotResults = "not the results of `switchblas bench`, as JSON or CSV";

[[noreturn]] void refuse(const std::string& fileName, const std::string& cause) {
  throw std::runtime_error(harness::printable(fileName) + ": " + cause);
}

// Five digits say all that was measured. Null stands for what was not.
Json rounded(double value, bool measured = true) {
  if (!measured || !std::isfinite(value)) return nullptr;
  return std::strtod(fmt::format("{:.5g}", value).c_str(), nullptr);
}

std::string textOf(const Cells& cells, std::string_view name) {
  const auto found = cells.find(name);
  if (found == cells.end()) return {};
  std::string text = harness::printable(found->second);
  // A space in front would hide a formula from csvCell().
  return text.erase(0, text.find_first_not_of(' '));
}

template <class Number>
Number numberOf(const Cells& cells, std::string_view name, Number least, Number most,
                std::optional<Number> ifEmpty = std::nullopt) {
  const std::string text = textOf(cells, name);
  if (text.empty() && ifEmpty) return *ifEmpty;
  Number value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  const bool isNumber = error == std::errc() && end == text.data() + text.size();
  if (isNumber && value >= least && value <= most) return value;
  throw std::runtime_error(fmt::format(
      "{} is {}; expected a {}number from {:g} to {:g}", name,
      text.empty() ? "missing" : "'" + harness::printable(text.substr(0, kMaxQuotedBytes)) + "'",
      std::is_integral_v<Number> ? "whole " : "", static_cast<double>(least),
      static_cast<double>(most)));
}

double measureOf(const Cells& cells, std::string_view name, std::optional<double> ifEmpty = {}) {
  return numberOf(cells, name, kLeastMeasure, kMostMeasure, ifEmpty);
}

int64_t countOf(const Cells& cells, std::string_view name, int64_t least,
                std::optional<int64_t> ifEmpty = {}) {
  const std::optional<int64_t> count = harness::parseWholeNumber(textOf(cells, name));
  if (count && *count >= least && *count <= kMaxSide) return *count;
  return numberOf(cells, name, least, kMaxSide, ifEmpty);
}

// For a file without that field. A type that this release does not know stays off the roofline.
double derivedFlopsPerByte(const Cells& cells) try {
  return flopsPerByteOf(harness::parseShape(cells));
} catch (const std::runtime_error&) {
  return 0;
}

void readColumns(const std::string& cell, Row& row) {
  const size_t dots = cell.find("..");
  if (dots != std::string::npos) row.leastN = countOf({{"n", cell.substr(0, dots)}}, "n", 1);
  row.n = countOf({{"n", cell.substr(row.leastN > 0 ? dots + 2 : 0)}}, "n",
                  std::max<int64_t>(row.leastN, 1));
}

bool flagOf(const Cells& cells, std::string_view name) {
  return numberOf<int>(cells, name, 0, 1, 0) == 1;
}

Run runOf(const Cells& cells) {
  return {.device = textOf(cells, "device"),
          .timing = textOf(cells, "timing"),
          .rounds = countOf(cells, "rounds", 0, 0),
          .peakGigabytesPerSecond = measureOf(cells, "peak_gb_per_s", 0),
          .betweenKernels = flagOf(cells, "between_kernels"),
          .warm = flagOf(cells, "warm"),
          .heldSms = countOf(cells, "held_sms", 0, 0),
          .forwarding = flagOf(cells, "forwarding"),
          .data = textOf(cells, "data")};
}

Row rowOf(const Cells& cells) {
  const std::string status = textOf(cells, "status");
  if (status.empty()) throw std::runtime_error("status is missing; expected ok, or what failed");
  Row row{.suite = textOf(cells, "suite"),
          .type = textOf(cells, "type"),
          .layout = textOf(cells, "layout"),
          .m = countOf(cells, "m", 1),
          .k = countOf(cells, "k", 1),
          .batch = countOf(cells, "batch", 1, 1),
          .output = textOf(cells, "output"),
          .precision = textOf(cells, "precision"),
          .readsC = flagOf(cells, "reads_c"),
          .epilogue = textOf(cells, "epilogue"),
          .scaling = textOf(cells, "scaling"),
          .operation = textOf(cells, "operation"),
          .triangle = textOf(cells, "triangle"),
          .side = textOf(cells, "side"),
          .unitDiagonal = flagOf(cells, "unit_diagonal"),
          .flopsPerByte = measureOf(cells, "flops_per_byte", 0),
          .kernel = textOf(cells, "kernel"),
          .splitK = countOf(cells, "split_k", 0, 0),
          .reduction = textOf(cells, "reduction"),
          .source = textOf(cells, "source"),
          .fault = status == "ok" ? "" : status};
  if (row.operation.empty()) row.operation = "gemm";
  readColumns(textOf(cells, "n"), row);
  if (row.flopsPerByte == 0) row.flopsPerByte = derivedFlopsPerByte(cells);
  if (!row.fault.empty() && textOf(cells, "switchblas_us").empty()) return row;
  row.cublasMicroseconds = measureOf(cells, "cublas_us");
  row.microseconds = measureOf(cells, "switchblas_us");
  row.teraflops = measureOf(cells, "tflops");
  row.cublasError = numberOf<double>(cells, "cublas_error", 0, INFINITY, INFINITY);
  row.error = numberOf<double>(cells, "switchblas_error", 0, INFINITY, INFINITY);
  return row;
}

Cells cellsOf(const nlohmann::json& object) {
  if (!object.is_object()) throw std::runtime_error("expected an object");
  Cells cells;
  for (const auto& field : object.items()) {
    const nlohmann::json& value = field.value();
    if (value.is_null() || value.is_structured()) continue;
    cells[field.key()] = value.is_string() ? value.get<std::string>() : value.dump();
  }
  return cells;
}

Results parseJson(std::string_view text, const std::string& fileName) try {
  const auto json = nlohmann::json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (json.is_discarded()) throw std::runtime_error("not valid JSON; was the run cut short?");
  if (!json.contains("rows") || !json["rows"].is_array()) throw std::runtime_error(kNotResults);
  Results results{runOf(cellsOf(json))};
  for (const nlohmann::json& row : json["rows"]) {
    try {
      results.rows.push_back(rowOf(cellsOf(row)));
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(fmt::format("row {}: {}", results.rows.size() + 1, error.what()));
    }
  }
  return results;
} catch (const std::runtime_error& error) {
  refuse(fileName, error.what());
}

// Undoes the apostrophe with which csvCell() disarms a formula.
void dropApostrophes(Cells& cells) {
  for (auto& [column, cell] : cells) {
    if (cell.starts_with('\'') && cell.find_first_of("=+-@") == 1) cell.erase(0, 1);
  }
}

// Spreadsheets separate with semicolons where the comma is the decimal mark. Beside a decimal
// point a comma could also group digits, so it stays, and is refused.
void replaceDecimalCommas(Cells& cells) {
  const auto hasPoint = [&](const char* name) {
    return cells[name].find('.') != std::string::npos;
  };
  if (std::ranges::any_of(kMeasureColumns, hasPoint)) return;
  for (const char* name : kMeasureColumns) std::ranges::replace(cells[name], ',', '.');
}

void checkOneRun(const std::vector<std::string>& columns) {
  if (std::ranges::count(columns, "switchblas_us") == 1) return;
  throw std::runtime_error("two columns are called switchblas_us");
}

Results parseCsv(std::string_view bytes, const std::string& fileName) {
  // Release 0.1, and any spreadsheet, writes a suite that starts with # without quotes.
  const harness::CsvFormat format{.keyColumns = {"m", "n", "k", "switchblas_us"},
                                  .ifNoHeader = kNotResults,
                                  .rowsMayStartWithHash = true,
                                  .onHeader = checkOneRun};
  Results results;
  harness::readCsv(bytes, fileName, format, [&](harness::CsvRow row) {
    dropApostrophes(row.cells);
    if (row.separator == ';') replaceDecimalCommas(row.cells);
    if (results.rows.empty()) results.run = runOf(row.cells);
    if (results.run != runOf(row.cells)) {
      throw std::runtime_error("measured on another device or in another way than the first row");
    }
    results.rows.push_back(rowOf(row.cells));
  });
  return results;
}

}  // namespace

Json fieldsOf(const Run& run) {
  return {{"device", run.device},
          {"timing", run.timing},
          {"rounds", run.rounds},
          {"peak_gb_per_s", rounded(run.peakGigabytesPerSecond, run.peakGigabytesPerSecond > 0)},
          {"between_kernels", run.betweenKernels ? 1 : 0},
          {"warm", run.warm ? 1 : 0},
          {"held_sms", run.heldSms},
          {"forwarding", run.forwarding ? 1 : 0},
          {"data", run.data}};
}

Json fieldsOf(const Row& row) {
  const bool timed = row.isTimed();
  return {{"suite", row.suite},
          {"type", row.type},
          {"layout", row.layout},
          {"m", row.m},
          {"n", row.leastN > 0 ? Json(columnsOf(row)) : Json(row.n)},
          {"k", row.k},
          {"batch", row.batch},
          {"output", row.output},
          {"precision", row.precision},
          {"cublas_us", rounded(row.cublasMicroseconds, timed)},
          {"switchblas_us", rounded(row.microseconds, timed)},
          {"speedup", rounded(row.speedup(), timed)},
          {"tflops", rounded(row.teraflops, timed)},
          {"cublas_error", rounded(row.cublasError, timed)},
          {"switchblas_error", rounded(row.error, timed)},
          {"kernel", row.kernel},
          {"split_k", row.splitK},
          {"reduction", row.reduction},
          {"source", row.source},
          {"status", row.fault.empty() ? "ok" : row.fault},
          {"flops_per_byte", rounded(row.flopsPerByte, row.flopsPerByte > 0)},
          {"reads_c", row.readsC ? 1 : 0},
          {"epilogue", row.epilogue},
          {"scaling", row.scaling},
          {"operation", row.operation},
          {"triangle", row.triangle},
          {"side", row.side},
          {"unit_diagonal", row.unitDiagonal ? 1 : 0}};
}

Json fieldsOf(const Group& group) {
  const Score& score = group.score;
  return {{"suite", group.suite},
          {"type", group.type},
          {"rows", score.rows},
          {"faults", score.faults},
          {"speedup", rounded(score.speedup, score.speedup > 0)},
          {"worst_speedup", rounded(score.worstSpeedup, score.speedup > 0)},
          {"share_keeping_up", rounded(score.shareKeepingUp)},
          {"share_level", rounded(score.shareLevel)},
          {"forwarded", score.forwarded}};
}

Results parseResults(std::string_view bytes, const std::string& fileName) {
  const std::string text = harness::normalizeText(bytes);
  const size_t start = text.find_first_not_of(" \t\n");
  if (start == std::string::npos) refuse(fileName, "the file is empty");
  Results results = text[start] == '{' ? parseJson(text, fileName) : parseCsv(bytes, fileName);
  if (results.rows.empty()) refuse(fileName, "there are no rows");
  if (groupBy(rowsOf(results.rows), &Row::type).size() > kMaxTypes) {
    refuse(fileName, fmt::format("there are more than {} types", kMaxTypes));
  }
  return results;
}

Results readResults(const std::filesystem::path& path) {
  return parseResults(harness::readFile(path, kMaxFileBytes), path.string());
}

}  // namespace switchblas::report
