#include "tools/cli/bench_report.hpp"

#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>
#include <sstream>

#include "tests/support/catch.hpp"
#include "tools/harness/csv.hpp"
#include "tools/report/page.hpp"
#include "tools/report/results_file.hpp"

using namespace switchblas;
using namespace switchblas::cli;
using Format = BenchReport::Format;

namespace {

std::vector<BenchRow> measuredRows() {
  const Problem problem{.m = 1000000, .n = 8, .k = 8};
  const harness::LastChoice choice{"some_kernel", "model", "cluster", 4};
  return {{{"large", problem}, choice, 1, 8},
          {{"large", problem},
           choice,
           2,
           1,
           std::numeric_limits<double>::infinity(),
           0,
           "wrong result"},
          {.shape = {"=A1,\"x\"", problem}, .fault = "not served"}};
}

std::vector<report::Row> exampleRows() {
  std::vector<report::Row> rows;
  for (const BenchRow& row : measuredRows()) rows.push_back(resultOf(row));
  return rows;
}

std::string reportOf(Format format) {
  std::ostringstream out;
  const report::Results results{runOf({.name = "card", .memoryBytesPerSecond = 3.35e12}, {}),
                                exampleRows()};
  const auto writer = BenchReport::start(format, out, results.run);
  for (const report::Row& row : results.rows) writer->add(row);
  writer->finish(results);
  return out.str();
}

}  // namespace

TEST_CASE("The summary has geometric means, and counts rows that were not timed", "[tools]") {
  const report::Score all = report::summarize(exampleRows()).back().score;
  CHECK(std::abs(all.speedup - 2) < 1e-12);
  CHECK(all.worstSpeedup == 0.5);
  CHECK(all.shareKeepingUp == 1.0 / 3);
  CHECK(all.faults == 2);
}

TEST_CASE("Each format of the report shows the faults", "[tools]") {
  const std::string table = reportOf(Format::table);
  CHECK(table.find("some_kernel cluster/4 (model)  FAILED, wrong result") != std::string::npos);
  CHECK(table.find("FAILED, not served") != std::string::npos);

  const auto json = nlohmann::json::parse(reportOf(Format::json));
  CHECK(json["rows"][0]["speedup"].get<double>() == 8);
  CHECK(json["rows"][2]["speedup"].is_null());
  CHECK(json["groups"].back()["faults"].get<int>() == 2);

  const std::vector<harness::Shape> shapes = harness::parseShapes(reportOf(Format::csv), "report");
  REQUIRE(shapes.size() == 3);
  CHECK(shapes[0].problem.m == 1000000);
  CHECK(shapes[2].suite == "'=A1,\"x\"");
}

TEST_CASE("JSON and CSV hold all that a page shows", "[tools]") {
  const report::Results results =
      report::parseResults(reportOf(GENERATE(Format::json, Format::csv)), "report");
  CHECK(results.run == report::Run{"card", "graph", 6, 3350, true});
  const std::vector<report::Row> rows = exampleRows();
  REQUIRE(results.rows.size() == rows.size());
  for (size_t i = 0; i < rows.size(); ++i)
    CHECK(fieldsOf(results.rows[i]).dump() == fieldsOf(rows[i]).dump());
  // 128 flops for each 32 bytes of A and 32 of C.
  CHECK(results.rows[0].flopsPerByte == 2);
}

TEST_CASE("Complex and grouped rows keep their shapes through a report", "[tools]") {
  const std::string header = "suite,type,layout,m,n,k,batch\n";
  const auto shapes = harness::parseShapes(
      header + "a,c32,CN,12,12,12,5\nb,bf16,TN,1000000,1..63,1000000,64", "s.csv");
  const report::Results results{{.timing = "graph"},
                                {resultOf({.shape = shapes[0], .fault = "not served"}),
                                 resultOf({.shape = shapes[1], .fault = "not served"})}};
  // 8 flops for each of 12 products, over three elements of 8 bytes.
  CHECK(results.rows[0].flopsPerByte == 4);
  // With A's bytes outweighing the rest, it is the mean n.
  CHECK(std::abs(results.rows[1].flopsPerByte - 32) < 1);
  CHECK(report::htmlPage(results).find("Grouped calls were made from the host") !=
        std::string::npos);

  std::ostringstream out;
  const auto writer = BenchReport::start(Format::csv, out, results.run);
  for (const report::Row& row : results.rows) writer->add(row);
  const std::vector<harness::Shape> again = harness::parseShapes(out.str(), "report");
  REQUIRE(again.size() == 2);
  CHECK(toString(again[0]) == toString(shapes[0]));
  CHECK(toString(again[1]) == toString(shapes[1]));
}

TEST_CASE("A report keeps its conditions, and each row's epilogue", "[tools]") {
  const auto shapes = harness::parseShapes(
      "type,m,n,k,reads_c,epilogue,scaling\nfp8,16,16,16,1,bias_relu,vector", "s.csv");
  const RaceRules rules{.effort = {.backToBack = true, .warm = true, .heldSms = 16},
                        .forwarding = true};
  std::ostringstream out;
  BenchReport::start(Format::csv, out, runOf({}, rules))->add(resultOf({shapes[0], {}, 1, 1}));

  CHECK(harness::parseShapes(out.str(), "report").at(0).problem == shapes[0].problem);
  const std::string page = report::htmlPage(report::parseResults(out.str(), "report"));
  CHECK(page.find("back to back, warm, 16 SMs held, forwarding allowed") != std::string::npos);
  CHECK(page.find("TN 16x16x16 vector scales +C +bias_relu") != std::string::npos);
}

TEST_CASE("A forwarded row is counted, and is neither our win nor our loss", "[tools]") {
  const double cublasMicroseconds = GENERATE(0.99, 1.01);
  const std::vector rows{resultOf({{"a", {8, 8, 8}}, {"forwarded"}, 1, cublasMicroseconds})};
  CHECK_FALSE(rows[0].wins());
  CHECK_FALSE(rows[0].loses());
  const report::Score score = report::summarize(rows).back().score;
  CHECK(score.forwarded == 1);
  CHECK(score.shareLevel == 1);
}

TEST_CASE("A suite that starts with # survives a report", "[tools]") {
  std::ostringstream out;
  BenchReport::start(Format::csv, out, {})
      ->add(resultOf({.shape = {"#1", {.m = 8, .n = 8, .k = 8}}, .fault = "not served"}));
  CHECK(report::parseResults(out.str(), "report").rows.at(0).suite == "#1");
  CHECK(harness::parseShapes(out.str(), "report").at(0).suite == "#1");
}

TEST_CASE("No text of a results file becomes a formula in CSV", "[tools]") {
  const std::string formula = GENERATE("=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1", "\n=1");
  nlohmann::json json = nlohmann::json::parse(reportOf(Format::json));
  json["device"] = json["timing"] = formula;
  for (nlohmann::json& cell : json["rows"][0]) {
    if (cell.is_string()) cell = formula;
  }
  const report::Results results = report::parseResults(json.dump(), "report");
  std::ostringstream out;
  BenchReport::start(Format::csv, out, results.run)->add(results.rows[0]);

  int disarmed = 0;
  harness::readCsv(out.str(), "report", {.keyColumns = {"m"}}, [&](const harness::CsvRow& row) {
    for (const auto& [column, cell] : row.cells) {
      CHECK(cell.find_first_of("=+-@") != 0);
      if (cell.starts_with('\'')) ++disarmed;
    }
  });
  CHECK(disarmed == 16);
}

TEST_CASE("An error is acceptable near cuBLAS's or under its type's floor", "[tools]") {
  const auto accepts = [](const char* type, double error, double cublasError) {
    Problem problem;
    setShapeType(problem, type);
    return harness::isAcceptable(problem, error, cublasError);
  };
  CHECK(accepts("bf16", 1.4e-3, 1e-3));
  CHECK_FALSE(accepts("bf16", 1.6e-3, 1e-3));
  CHECK(accepts("f32", 2.9e-7, 1e-8));
  CHECK_FALSE(accepts("f32", 3.1e-7, 1e-8));
  CHECK(accepts("tf32", 3.4e-4, 1e-7));
  CHECK(accepts("f64", 9e-15, 0));
  CHECK_FALSE(accepts("i8", 1e-12, 1));
  CHECK(accepts("fp8", 2e-3, 0));
  CHECK_FALSE(accepts("fp8", 4e-3, 1.7e-3));
  CHECK_FALSE(accepts("f32", INFINITY, INFINITY));
}
