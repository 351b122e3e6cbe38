#include "tools/report/page.hpp"

#include <algorithm>

#include "tests/support/catch.hpp"

using namespace switchblas::report;

namespace {

Row timedRow(const std::string& suite, int64_t m, double speedup, const std::string& kernel) {
  return {.suite = suite,
          .type = "bf16",
          .layout = "TN",
          .m = m,
          .n = 16,
          .k = 64,
          .cublasMicroseconds = 10 * speedup,
          .microseconds = 10,
          .teraflops = 30,
          .flopsPerByte = 20,
          .kernel = kernel};
}

Results exampleResults() {
  Results results{
      {"Some card", "graph", 6, 3350},
      {timedRow("large", 1001, 8, "sm90_wgmma_bf16_tn"),
       timedRow("large", 1002, 0.999, "sm80_gemv_bf16"),
       timedRow("small", 1003, 0.25, "sm80_gemv_bf16"), timedRow("small", 1004, 4, "new_family"),
       timedRow("small", 1005, 9, "sm80_tiny_bf16")}};
  results.rows.back().fault = "wrong result";
  return results;
}

bool has(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

// From `opening` up to the next `closing`.
std::string partOf(const std::string& text, const std::string& opening,
                   const std::string& closing) {
  const size_t start = text.find(opening);
  REQUIRE(start != std::string::npos);
  return text.substr(start + opening.size(),
                     text.find(closing, start + opening.size()) - start - opening.size());
}

std::string sectionOf(const std::string& page, const std::string& anchor) {
  return partOf(page, "<h2 id=\"" + anchor + "\">", "<h2");
}

// What gives a document its structure.
std::string delimitersOf(std::string document) {
  std::erase_if(document, [](char c) { return c != '<' && c != '>' && c != '"' && c != '\''; });
  return document;
}

}  // namespace

TEST_CASE("The page names the card and lists every loss, worst first", "[report]") {
  const std::string page = htmlPage(exampleResults());
  CHECK(has(sectionOf(page, "method"), "5 shapes on Some card"));
  CHECK(has(sectionOf(page, "method"), "CUDA graph"));

  const std::string losses = sectionOf(page, "losses");
  CHECK(has(losses, "2 of 5"));
  CHECK(losses.find("1003x16x64") < losses.find("1002x16x64"));
  CHECK(has(losses, "0.99×"));
  CHECK_FALSE(has(losses, "1001x"));
  for (const char* m : {"1001x", "1002x", "1003x", "1004x", "1005x"})
    CHECK(has(sectionOf(page, "rows"), m));
}

TEST_CASE("A wrong result is shown first, and never as a win", "[report]") {
  const std::string page = htmlPage(exampleResults());
  CHECK(page.find("wrong result") < page.find("<h2 id=\"method\""));
  for (const char* anchor : {"wins", "roofline", "kernels"}) {
    CHECK(has(sectionOf(page, anchor), "1001x"));
    CHECK_FALSE(has(sectionOf(page, anchor), "1005x"));
  }
  CHECK(has(svgChart(exampleResults()), "Slower than cuBLAS: 2. Failed: 1."));
}

TEST_CASE("The map gives a losing row to cuBLAS, and takes any family", "[report]") {
  const std::string legend =
      partOf(sectionOf(htmlPage(exampleResults()), "kernels"), "<ul", "</ul>");
  CHECK(has(legend, ">wgmma, 1 row"));
  CHECK(has(legend, ">new, 1 row"));
  CHECK(has(legend, ">cuBLAS, 2 rows"));
  CHECK_FALSE(has(legend, "gemv"));
}

TEST_CASE("A row that moves data at the roof's bandwidth lies on the slope", "[report]") {
  // 30 TFLOP/s at 20 flops a byte. Being the best rate too, it is where the two roofs meet.
  const Results results{{.peakGigabytesPerSecond = GENERATE(0.0, 1500.0)},
                        {timedRow("a", 1, 2, "k")}};
  const std::string roofline = sectionOf(htmlPage(results), "roofline");
  CHECK(has(roofline, "1.5 TB/s"));
  CHECK(has(roofline, "peak") == (results.run.peakGigabytesPerSecond > 0));
  const std::string dot = partOf(roofline, "class=\"dot win\"", ">");
  CHECK(has(partOf(roofline, "class=\"roof\"", ">"),
            "L" + partOf(dot, "cx=\"", "\"") + " " + partOf(dot, "cy=\"", "\"")));
}

TEST_CASE("Text from a file stays text in the page and the chart", "[report]") {
  const auto render = GENERATE(&htmlPage, &svgChart);
  const auto withText = [&](const std::string& text) {
    Results results = exampleResults();
    results.run.device = results.run.timing = text;
    for (Row& row : results.rows) {
      row.suite = row.type = row.layout = row.output = row.kernel = row.reduction = row.source =
          text;
      row.precision = text + "!";
      row.splitK = 2;
    }
    results.rows.back().fault = text;
    return render(results);
  };
  const std::string hostile =
      withText("</title></svg><script>alert('x')</script>\" onload=\"&lt;{}\x01\xFF\uFFFF");
  CHECK(delimitersOf(hostile) == delimitersOf(withText("harmless")));
  CHECK(has(hostile,
            "&lt;script&gt;alert(&#39;x&#39;)&lt;/script&gt;&quot; onload=&quot;&amp;lt;{} ??"));
}

TEST_CASE("Documents load nothing, and extreme rows leave every coordinate finite", "[report]") {
  Row untimed{.m = 1, .n = 1, .k = 1, .fault = "not served"};
  Row extreme = timedRow("", int64_t{1} << 40, 1e-14, "");
  extreme.flopsPerByte = 1e-15;
  const std::vector<Row> rows =
      GENERATE_COPY(std::vector{untimed}, std::vector{timedRow("a", 1, 1, "k")},
                    std::vector{untimed, extreme, timedRow("a", 1, 1e14, "sm")});
  for (const std::string& document : {htmlPage({{}, rows}), svgChart({{}, rows})}) {
    CHECK(has(document, "an unnamed GPU"));
    for (const char* part : {"nan", "inf", "<script", "<link", "src=", "url(", "@import"}) {
      INFO(part);
      CHECK_FALSE(has(document, part));
    }
  }
}
