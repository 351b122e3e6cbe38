#include "tools/report/results_file.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>

#include "tools/harness/csv.hpp"
#include "tools/harness/shape_file.hpp"

namespace switchblas::report {
namespace {

using Json = nlohmann::ordered_json;
using Cells = harness::ShapeCells;

constexpr size_t kMaxFileBytes = size_t{64} << 20;
constexpr size_t kMaxQuotedBytes = 40;
constexpr size_t kMaxTypes = 64;  // each gets a column and two charts

// Every measure lies between these, which keeps ratios and logarithms finite.
constexpr double kLeastMeasure = 1e-15;
constexpr double kMostMeasure = 1e15;

constexpr const char* kNotResults = "not the results of `switchblas bench`, as JSON or CSV";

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
  return numberOf(cells, name, least, harness::kMaxShapeSize, ifEmpty);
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

Run runOf(const Cells& cells) {
  return {textOf(cells, "device"), textOf(cells, "timing"), countOf(cells, "rounds", 0, 0),
          measureOf(cells, "peak_gb_per_s", 0)};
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
          .flopsPerByte = measureOf(cells, "flops_per_byte", 0),
          .kernel = textOf(cells, "kernel"),
          .splitK = countOf(cells, "split_k", 0, 0),
          .reduction = textOf(cells, "reduction"),
          .source = textOf(cells, "source"),
          .fault = status == "ok" ? "" : status};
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

// Names the row in whatever `read` throws.
void addRow(Results& results, const std::function<Row()>& read) try {
  results.rows.push_back(read());
} catch (const std::runtime_error& error) {
  throw std::runtime_error(fmt::format("row {}: {}", results.rows.size() + 1, error.what()));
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

Results parseJson(std::string_view text) {
  const auto json = nlohmann::json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (json.is_discarded()) throw std::runtime_error("not valid JSON; was the run cut short?");
  if (!json.contains("rows") || !json["rows"].is_array()) throw std::runtime_error(kNotResults);
  Results results{runOf(cellsOf(json))};
  for (const nlohmann::json& row : json["rows"])
    addRow(results, [&] { return rowOf(cellsOf(row)); });
  return results;
}

Cells takeCells(std::string_view& text, const std::vector<std::string>& header) {
  const std::vector<std::string> row = harness::takeCsvRow(text, ',');
  if (row.size() != header.size()) {
    throw std::runtime_error(
        fmt::format("{} cells, but the header has {}", row.size(), header.size()));
  }
  Cells cells;
  for (size_t i = 0; i < row.size(); ++i) {
    // Undoes the apostrophe with which csvCell() disarms a formula.
    const bool isDisarmed = row[i].starts_with('\'') && row[i].find_first_of("=+-@") == 1;
    cells[header[i]] = row[i].substr(isDisarmed ? 1 : 0);
  }
  return cells;
}

Results parseCsv(std::string_view text) {
  const std::vector<std::string> header = harness::takeCsvRow(text, ',');
  if (std::ranges::count(header, "switchblas_us") != 1) throw std::runtime_error(kNotResults);
  Results results;
  while (text.find_first_not_of(" \n") != std::string_view::npos) {
    text.remove_prefix(text.find_first_not_of(" \n"));
    addRow(results, [&] {
      const Cells cells = takeCells(text, header);
      if (results.rows.empty()) results.run = runOf(cells);
      if (results.run == runOf(cells)) return rowOf(cells);
      throw std::runtime_error("measured on another device or in another way than row 1");
    });
  }
  return results;
}

}  // namespace

Json fieldsOf(const Run& run) {
  return {{"device", run.device},
          {"timing", run.timing},
          {"rounds", run.rounds},
          {"peak_gb_per_s", rounded(run.peakGigabytesPerSecond, run.peakGigabytesPerSecond > 0)}};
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
          {"flops_per_byte", rounded(row.flopsPerByte, row.flopsPerByte > 0)}};
}

Json fieldsOf(const Group& group) {
  const Score& score = group.score;
  return {{"suite", group.suite},
          {"type", group.type},
          {"rows", score.rows},
          {"faults", score.faults},
          {"speedup", rounded(score.speedup, score.speedup > 0)},
          {"worst_speedup", rounded(score.worstSpeedup, score.speedup > 0)},
          {"share_keeping_up", rounded(score.shareKeepingUp)}};
}

Results parseResults(std::string_view text, const std::string& fileName) try {
  const std::string normalized = harness::normalizeText(text);
  const size_t start = normalized.find_first_not_of(" \t\n");
  if (start == std::string::npos) throw std::runtime_error("the file is empty");
  const std::string_view content = std::string_view(normalized).substr(start);
  Results results = content.starts_with('{') ? parseJson(content) : parseCsv(content);
  if (results.rows.empty()) throw std::runtime_error("there are no rows");
  if (groupBy(rowsOf(results.rows), &Row::type).size() > kMaxTypes) {
    throw std::runtime_error(fmt::format("there are more than {} types", kMaxTypes));
  }
  return results;
} catch (const std::runtime_error& error) {
  throw std::runtime_error(harness::printable(fileName) + ": " + error.what());
}

Results readResults(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  std::array<char, 1 << 16> block{};
  while (file && text.size() <= kMaxFileBytes) {
    file.read(block.data(), block.size());
    text.append(block.data(), static_cast<size_t>(file.gcount()));
  }
  if (file.eof() && text.size() <= kMaxFileBytes) return parseResults(text, path.string());
  const std::string cause =
      text.size() > kMaxFileBytes
          ? fmt::format("larger than the limit of {} MiB", kMaxFileBytes >> 20)
          : std::strerror(errno);
  throw std::runtime_error(harness::printable(path.string()) + ": " + cause);
}

}  // namespace switchblas::report
