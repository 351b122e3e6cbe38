#include "tools/report/results_file.hpp"

#include <random>

#include "tests/support/catch.hpp"
#include "tools/report/page.hpp"

using namespace switchblas::report;

namespace {

const std::string kHeader = "suite,type,m,n,k,cublas_us,switchblas_us,tflops,status,device\n";
const std::string kRow = "a,f32,8,8,8,6,2,0.5,ok,card\n";
const std::string kJson =
    R"({"device": "card", "rows": [{"suite": "a", "type": "f32", "m": 8, "n": 8,
  "k": 8, "cublas_us": 6, "switchblas_us": 2, "tflops": 0.5, "status": "ok", "later": [1]}]})";

std::string refusalOf(const std::string& text) try {
  parseResults(text, "r");
  return "accepted";
} catch (const std::runtime_error& error) {
  return error.what();
}

}  // namespace

TEST_CASE("Results need only sizes, times and a status", "[report]") {
  const Results results =
      parseResults(GENERATE(as<std::string>{}, kJson, kHeader + kRow,
                            "\xEF\xBB\xBF\r\n" + kHeader + "\r\n" + kRow + "\r\n"),
                   "r");
  CHECK(results.run == Run{.device = "card"});
  REQUIRE(results.rows.size() == 1);
  CHECK(results.rows[0].speedup() == 3);
  CHECK(results.rows[0].flopsPerByte == 1024.0 / 768);
}

TEST_CASE("Results name their operation, and count only the bytes that it moves", "[report]") {
  const Results results = parseResults(
      "operation,side,triangle,type,layout,m,n,k,cublas_us,switchblas_us,tflops,status\n"
      "trsm,left,upper,f32,TN,8,2,8,6,2,0.5,ok\nsyrk,,lower,f32,NT,8,8,4,6,2,0.5,ok\n",
      "r");
  REQUIRE(results.rows.size() == 2);
  CHECK(shapeOf(results.rows[0]) == "TN 8x2x8 trsm left upper");
  CHECK(results.rows[0].flopsPerByte == 128.0 / (4 * (32 + 16 + 16)));
  CHECK(results.rows[1].flopsPerByte == 256.0 / (4 * (32 + 32)));
}

TEST_CASE("Results read the same after a spreadsheet saved them", "[report]") {
  const std::string header = "Suite;Type;M;N;K;cublas_us;switchblas_us;tflops;status;device\n";
  const Results results = parseResults(
      GENERATE_COPY(kHeader + kRow + ",,,,,,,,,\n", "My run\n" + kHeader + kRow + kHeader,
                    header + "a;f32;8;8;8;6;2;0.5;ok;card\n;;;;;;;;;",
                    header + "a;f32;8,0;8;8;6;2,0;5,00E-01;ok;card"),
      "r");
  REQUIRE(results.rows.size() == 1);
  CHECK(results.rows[0].suite == "a");
  CHECK(results.rows[0].speedup() == 3);
  CHECK(results.rows[0].m == 8);
  CHECK(results.rows[0].teraflops == 0.5);
  CHECK(refusalOf(header + "a;f32;8;8;8;6,000;2;0.5;ok;card")
            .starts_with("r:2: cublas_us is '6,000'"));
}

TEST_CASE("Results keep a suite that starts with #, and pass over a comment", "[report]") {
  const Results results =
      parseResults(kHeader + "# warm, \"mostly\n# a note,,,,,,,,,\n#" + kRow, "r");
  REQUIRE(results.rows.size() == 1);
  CHECK(results.rows[0].suite == "#a");
}

TEST_CASE("Results may have groups, and types that this release does not know", "[report]") {
  const Row row = parseResults(kHeader + "new,fp4,8,1..512,8,6,2,0.5,ok,card", "r").rows.at(0);
  CHECK(row.type == "fp4");
  CHECK(row.n == 512);
  CHECK(columnsOf(row) == "1..512");
  CHECK(row.flopsPerByte == 0);
}

TEST_CASE("A bad results file is refused with its place and the cause", "[report]") {
  using Pair = std::pair<std::string, std::string>;
  const auto example = GENERATE(
      Pair{" \n", "r: the file is empty"}, Pair{"m,n,k\n1,1,1", "r: not the results of"},
      Pair{"[1]", "r: not the results of"}, Pair{R"({"rows": 3})", "r: not the results of"},
      Pair{kJson.substr(0, 60), "r: not valid JSON"},
      Pair{R"({"rows": []})", "r: there are no rows"},
      Pair{R"({"rows": [)" + std::string(100000, '[') + std::string(100000, ']') + "]}",
           "r: row 1: expected an object"},
      Pair{R"({"rows": [{"status": "ok", "m": 1.5}]})", "r: row 1: m is '1.5'; expected a whole"},
      Pair{R"({"peak_gb_per_s": -1, "rows": []})", "r: peak_gb_per_s is '-1'"},
      Pair{kHeader, "r: there are no rows"},
      Pair{kHeader + kRow + "a,f32", "r:3: the row has 2 cells"},
      Pair{kHeader + "\"" + kRow, "r:2: a quote is never closed"},
      Pair{kHeader + "a,f32,0,8,8,6,2,1,ok,card", "r:2: m is '0'"},
      Pair{kHeader + "a,f32,8,9..8,8,6,2,1,ok,card", "r:2: n is '8'"},
      Pair{kHeader + "a,f32,8,8,8,nan,2,1,ok,card", "r:2: cublas_us is 'nan'"},
      Pair{kHeader + "a,f32,8,8,8,6,0,1,ok,card", "r:2: switchblas_us is '0'"},
      Pair{kHeader + "a,f32,8,8,8,6,,1,ok,card", "r:2: switchblas_us is missing"},
      Pair{kHeader + "a,f32,8,8,8,6,2,\x1B[2J,ok,card", "r:2: tflops is '[2J'"},
      Pair{kHeader + "a,f32,8,8,8,6,2,1,,card", "r:2: status is missing"},
      Pair{kHeader + kRow + "a,f32,8,8,8,6,2,1,ok,other", "r:3: measured on another device"});
  CHECK(refusalOf(example.first).substr(0, example.second.size()) == example.second);
}

TEST_CASE("Results that are too large to draw are refused", "[report]") {
  std::string text = kHeader;
  for (int type = 0; type < 65; ++type)
    text += "a," + std::to_string(type) + ",8,8,8,6,2,1,ok,card\n";
  CHECK(refusalOf(text) == "r: there are more than 64 types");
  CHECK_THROWS_AS(readResults("/dev/zero"), std::runtime_error);
}

TEST_CASE("A damaged results file gives a page or a message", "[report]") {
  const std::string original = GENERATE(as<std::string>{}, kJson, kHeader + kRow + kRow);
  const std::string bytes = "\"',.\n{}[]:<&-e019 \xFF";
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  int pages = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    std::string text = original;
    const size_t place = random() % text.size();
    text.replace(place, trial % 2, 1 + trial % 3, bytes[random() % bytes.size()]);
    try {
      const std::string page = htmlPage(parseResults(text, "r"));
      REQUIRE(page.find("nan") == std::string::npos);
      ++pages;
    } catch (const std::runtime_error& error) {
      REQUIRE(std::string_view(error.what()).starts_with("r:"));
    }
  }
  CHECK(pages > 100);
}
