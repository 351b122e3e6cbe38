#include "heuristics/table.hpp"

#include <fstream>
#include <nlohmann/json.hpp>
#include <set>

#include "heuristics/ranker.hpp"
#include "tests/heuristics/fixtures.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/temporary_folder.hpp"

namespace switchblas::test {
namespace {

Table sampleTable() {
  Table table{.device = h100(), .toolkit = "CUDA 13.0", .commands = {"switchblas tune \"a\\b\""}};
  table.constants["all"].values[static_cast<size_t>(Term::reduceByte)] = 1.25F;
  Problem unusual = shapeOf("bf16", Layout::nt, 33, 16, 4096, 7);
  unusual.output = DataType::f32;
  unusual.precision = Precision::native;
  unusual.pointerArrays = true;
  unusual.scratchLimit = 0;
  table.put({shapeOf("tf32", Layout::tn, 64, 32, 16), {}, 2.5F, 3.25F}, "first");
  table.put({unusual, {0, 4, Reduction::cluster, 3}, 10.5F}, "second");
  return table;
}

std::string edited(std::string_view from, std::string_view to) {
  std::string text = formatTable(sampleTable());
  return text.replace(text.find(from), from.size(), to);
}

std::string refusalOf(const std::string& text) {
  return failureOf([&text] { parseTable(text, "t.json"); });
}

TEST_CASE("a table survives its file", "[table]") {
  const TemporaryFolder folder;
  const Table table = sampleTable();
  saveTable(table, folder / "t.json");
  const auto read = loadTable(folder / "t.json");
  CHECK(formatTable(*read) == formatTable(table));
  CHECK(read->commands == table.commands);
  CHECK(read->constants == table.constants);
  REQUIRE(read->rows.size() == 2);
  CHECK(read->rows[0].problem == table.rows[0].problem);
  CHECK(read->rows[0].plan == Plan{0, 4, Reduction::cluster, 3});
  CHECK(read->kernels[0] == "second");
  CHECK(std::distance(std::filesystem::directory_iterator(folder / "."), {}) == 1);
}

TEST_CASE("a table keeps its networks, and refuses a damaged one", "[table]") {
  Table table = sampleTable();
  table.ranker.assign(ranker::kWeights, -0.125F);
  table.forecaster.assign(GENERATE(1U, 3U) * ranker::kWeights, 0.25F);
  CHECK(parseTable(formatTable(table), "t.json").ranker == table.ranker);
  CHECK(parseTable(formatTable(table), "t.json").forecaster == table.forecaster);
  SECTION("too few weights") { table.ranker.pop_back(); }
  SECTION("a huge weight") { table.ranker.back() = 1e6F; }
  CHECK(mentions(refusalOf(formatTable(table)), "t.json: \"ranker\" must be 4440 numbers"));
}

TEST_CASE("a table's row is one line without its defaults", "[table]") {
  CHECK(mentions(formatTable(sampleTable()),
                 "\n    {\"type\": \"tf32\", \"layout\": \"TN\", \"m\": 64, \"n\": 32, \"k\": 16, "
                 "\"kernel\": \"first\", \"us\": 2.5, \"cublas_us\": 3.25}\n"));
}

TEST_CASE("a table's numbers are short, and its text is valid UTF-8", "[table]") {
  Table table = sampleTable();
  table.commands = {"tune é\n\xFF"};
  table.rows[0].microseconds = 12.3401F;
  table.ranker.assign(ranker::kWeights, 0.1234501F);
  const std::string text = formatTable(table);
  CHECK(mentions(text, "\"us\": 12.34}"));
  CHECK(mentions(text, "\n    0.12345, 0.12345, "));
  CHECK(parseTable(text, "t.json").commands.at(0) == "tune é\n\uFFFD");
}

TEST_CASE("rows of every method and epilogue read back", "[table]") {
  Problem complex = shapeOf("f64", Layout::tn, 64, 32, 16);
  complex.form = Form::complex;
  complex.conjugated = Conjugated::a;
  complex.readsC = true;
  Problem fused = shapeOf("fp8", Layout::tn, 64, 32, 16);
  fused.epilogue = EpilogueKind::biasGelu;
  fused.scaling = Scaling::squaresOfB;
  const Plan byProducts{.kernel = kByProducts, .method = MethodId::complex};
  Table table{h100()};
  table.put({complex, byProducts}, "");
  table.put({fused}, "some");
  std::string text = formatTable(table);
  CHECK(mentions(text,
                 R"("form": "complex", "conjugated": "a", "reads_c": true, "method": "complex"})"));
  const Table read = parseTable(text, "t.json");
  CHECK(read.rowsFor(complex).front().plan == byProducts);
  CHECK(read.kernelOf(read.rowsFor(fused).front()) == "some");

  text.replace(text.find("f64"), 3, "f16");
  CHECK(mentions(refusalOf(text), "row 1: a complex product has f32 or f64 parts"));
}

TEST_CASE("saving a shipped table keeps every value", "[table]") {
  const char* const path = GENERATE("tuning_tables/h100.json", "tuning_tables/h200.json");
  nlohmann::json shipped = nlohmann::json::parse(std::ifstream(path));
  shipped["format"] = kTableFormat;
  const bool isSame = nlohmann::json::parse(formatTable(*loadTable(path))) == shipped;
  CHECK(isSame);
}

TEST_CASE("a bad table is refused with its place", "[table]") {
  const auto [from, to, place] = GENERATE(table<const char*, const char*, const char*>({
      {"\"format\": 2", "\"format\": 3", "t.json: \"format\" is 3, newer"},
      {"\"m\": 64", "\"m\": -64", "t.json: row 2: \"m\" must be from 1"},
      {"\"m\": 64", "\"m\": 18446744073709551615", "row 2: \"m\" must be from 1"},
      {"\"m\": 64", "\"m\": \"64\"", "row 2: \"m\" must be a whole number"},
      {"\"m\": 64, ", "", "row 2: \"m\" is missing"},
      {"\"m\": 64", "\"m\": 6 4", "line 20"},
      {"\"us\": 2.5", "\"us\": 1e999", "t.json: is not JSON"},
      {"\"split_k\"", "\"splitk\"", "row 1: \"splitk\" is not a known field"},
      {"\"TN\"", "\"XY\"", "row 2: \"layout\" cannot be \"XY\""},
      {"\"align_a\": 2", "\"align_a\": 3", "row 1: \"align_a\" must be a power of two"},
      {"1.25", "0", "t.json: model \"all\": \"reduce_byte\" must be from"},
      {"\"sm_count\": 132", "\"sm_count\": 0", "t.json: card: \"sm_count\""},
      {"\"rows\": [", "\"rows\": [7,", "row 1: must be an object"},
  }));
  const std::string refusal = refusalOf(edited(from, to));
  CAPTURE(refusal);
  CHECK(mentions(refusal, place));
}

TEST_CASE("a table cut short anywhere is refused", "[table]") {
  const std::string text = formatTable(sampleTable());
  for (size_t size = 0; size + 1 < text.size(); ++size) {
    REQUIRE(mentions(refusalOf(text.substr(0, size)), "t.json: is not JSON: parse error at line"));
  }
  CHECK(mentions(refusalOf(std::string(200000, '[') + std::string(200000, ']')), "an object"));
}

TEST_CASE("a table that cannot be read or written says why", "[table]") {
  const TemporaryFolder folder;
  const auto loading = [&](const char* name) {
    return failureOf([&] { loadTable(folder / name); });
  };
  std::ofstream(folder / "big.json")
      << formatTable(sampleTable()) << std::string(kMaxTableBytes, ' ');
  CHECK(mentions(loading("big.json"), "big.json: is larger than the 16 MiB"));
  CHECK(mentions(loading("none.json"), "none.json: cannot be read: No such file"));
  CHECK(mentions(loading("."), "cannot be read: Is a directory"));
  CHECK(mentions(failureOf([&] { saveTable(sampleTable(), folder / "no/t.json"); }),
                 "t.json: cannot be written"));
}

TEST_CASE("the later of two rows for one problem counts", "[table]") {
  const std::string again =
      R"(3.25}, {"type": "TF32", "layout": "tn", "m": 64, "n": 32, "k": 16, "kernel": "third"})";
  const Table table = parseTable("\xEF\xBB\xBF" + edited("3.25}", again), "t.json");
  REQUIRE(table.rows.size() == 2);
  CHECK(table.kernels[static_cast<size_t>(table.rows[1].plan.kernel)] == "third");
}

TEST_CASE("a table matches by architecture, then SM count, then bandwidth", "[table]") {
  std::vector<Table> tables;
  for (const char* name : {"h100-pcie", "h200", "h100"}) tables.push_back({*describedDevice(name)});
  const auto matched = [&tables](int sm, int smCount, double bandwidth) {
    const Table* table =
        tableFor(tables, {.sm = sm, .smCount = smCount, .memoryBytesPerSecond = bandwidth});
    return table == nullptr ? "none" : table->device.name;
  };
  CHECK(matched(90, 132, 2e12) == "h100");
  CHECK(matched(90, 132, 4.5e12) == "h200");
  CHECK(matched(90, 78, 4e12) == "h100-pcie");
  CHECK(matched(80, 132, 3.35e12) == "none");
}

TEST_CASE("the shipped tables are those of tuning_tables/", "[table]") {
  std::set<std::string> files;
  for (const auto& entry : std::filesystem::directory_iterator("tuning_tables")) {
    const std::string name = entry.path().filename();
    if (name.ends_with(".json") && !name.ends_with(".schema.json")) {
      files.insert(formatTable(*loadTable(entry.path())));
    }
  }
  CHECK(shippedTables().size() == files.size());
  for (const Table& table : shippedTables()) CHECK(files.contains(formatTable(table)));
}

}  // namespace
}  // namespace switchblas::test
