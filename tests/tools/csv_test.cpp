#include "tools/harness/csv.hpp"

#include <stdexcept>

#include "tests/support/catch.hpp"
#include "tools/harness/text.hpp"

using namespace switchblas::harness;
using namespace std::string_literals;

namespace {

// Its cells in the order of their names, or the message that refuses it.
std::string cellsIn(const std::string& text) try {
  std::string reading;
  readCsv(text, "f.csv", {.keyColumns = {"a", "b"}}, [&](const CsvRow& row) {
    for (const auto& [column, cell] : row.cells) reading += "[" + cell + "]";
  });
  return reading;
} catch (const std::runtime_error& error) {
  return error.what();
}

}  // namespace

TEST_CASE("Quotes in CSV mean what they mean to a spreadsheet", "[tools]") {
  using Pair = std::pair<std::string, std::string>;
  const auto example = GENERATE(
      Pair{R"( " x,""y""" ,"")", R"([x,"y"][])"}, Pair{R"(5" disk,"1,000")", R"([5" disk][1,000])"},
      Pair{R"("big" models,a "b" c)", R"([big models][a "b" c])"},
      Pair{"\"x\n# y\na,b\",1", "[x\n# y\na,b][1]"},
      Pair{"\"x\ny\",1\n2", "f.csv:4: the row has 1 cells, but the header has 2"},
      Pair{"1,2\n\"x,1\n3,4", "f.csv:3: a quote is never closed"});
  CHECK(cellsIn("a,b\n" + example.first) == example.second);
}

TEST_CASE("Joined files may change their columns and separator", "[tools]") {
  CHECK(cellsIn("a,b\n1,2\n\xEF\xBB\xBF"
                "B;A\r\n4;3,5\r\n# 0;0\n\tb\ta\n\t\t6") == "[1][2][3,5][4][][6][]");
}

TEST_CASE("A written cell reads back, and is neither a formula nor a comment", "[tools]") {
  const std::string text = GENERATE("plain", "#1", "a,\"b\"", "two\nlines", "a;b");
  CHECK(cellsIn("a,b\n" + csvCell(text) + ",1") == "[" + text + "][1]");
  CHECK(csvCell("plain") == "plain");
  CHECK(csvCell("=1+1") == "'=1+1");
}

TEST_CASE("UTF-16 is read in either byte order, and past damage", "[tools]") {
  CHECK(normalizeText("\xFF\xFE\xE9\0\x3D\xD8\x00\xDE\r\0\n\0"s) == "é😀\n");
  CHECK(normalizeText("\xFE\xFF\0\xE9\xD8\x3D\xDE\x00\0\r\0\n"s) == "é😀\n");
  CHECK(normalizeText("\xFF\xFEx\0\x3D\xD8y\0\n"s) == "xy");
}

TEST_CASE("Text from a file stays text", "[tools]") {
  CHECK(printable("caf\xC3\xA9 \xE9\x1B[2J") == "caf\xC3\xA9 ? [2J");
  CHECK(printable("\xC2\x9BJ \xC0\xAF \xED\xA0\x80 \xE2\x82") == " J ? ? ?");
}
