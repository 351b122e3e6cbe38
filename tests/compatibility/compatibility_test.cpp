// What release 0.1 left with its users. The files beside this one never change; nor does a line
// ever leave tests/api/exports.txt.
#include "heuristics/selector.hpp"
#include "heuristics/table.hpp"
#include "kernels/catalogue.hpp"
#include "runtime/logging/recorder.hpp"
#include "tests/api/shell.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/temporary_folder.hpp"
#include "tools/harness/shape_file.hpp"

namespace switchblas::test {
namespace {

const std::string kTable = "tests/compatibility/table_format_1.json";
const std::string kRecording = "tests/compatibility/recording_format_1.csv";

TEST_CASE("A client of release 0.1 still runs, with its table and recording", "[compatibility]") {
  const TemporaryFolder folder;
  const std::string copy = folder / "recording.csv";
  std::filesystem::copy_file(kRecording, copy);
  const ShellResult result = shell("$MOCKS/client_0_1 " + kTable + " " + copy);
  INFO(result.output);
  CHECK(result.status == 0);
  CHECK(result.has("a_kernel_that_is_gone"));
}

TEST_CASE("A table and a recording of format 1 keep their meaning", "[compatibility]") {
  const auto table = loadTable(kTable);
  std::vector<std::string> problems;
  for (const harness::Shape& shape : harness::readShapeFile(kRecording)) {
    problems.push_back(toString(shape.problem));
    REQUIRE(table->has(shape.problem));
    if (shape.problem.precision != Precision::tf32) continue;
    const Plan plan = table->rowsFor(shape.problem).front().plan;
    CHECK(plan == Plan{plan.kernel, 4, Reduction::twoPass, 3});
  }
  CHECK(problems == std::vector<std::string>{"bf16 TN 4096x16x4096", "tf32 NN 64x32x4096",
                                             "f16->f32 NT 5x6x7 batch 2 native pointer arrays"});
  CHECK(table->constants.at("all")[Term::launch] == 1.25F);
}

TEST_CASE("A recording of format 1 is carried on, and loses no row", "[compatibility]") {
  const TemporaryFolder folder;
  const std::string copy = folder / "recording.csv";
  std::filesystem::copy_file(kRecording, copy);
  const Problem added{.m = 8, .n = 8, .k = 8, .form = Form::complex, .readsC = true};
  Recorder(copy).record(added);
  const std::vector<harness::Shape> shapes = harness::readShapeFile(copy);
  REQUIRE(shapes.size() == harness::readShapeFile(kRecording).size() + 1);
  CHECK(shapes.back().problem == added);
}

TEST_CASE("The tables that 0.1 shipped open whole, and their tail rows run unsplit",
          "[compatibility]") {
  const TemporaryFolder folder;
  const std::string path = folder / "table.json";
  const auto [card, tailRows] = GENERATE(std::pair<std::string, std::string>{"h100", "307\n"},
                                         std::pair<std::string, std::string>{"h200", "317\n"});
  REQUIRE(shell("xz -dc tests/compatibility/" + card + "_0_1.json.xz > " + path).status == 0);
  REQUIRE(shell("grep -c '\"tail\"' " + path).output == tailRows);
  const auto table = loadTable(path);
  CHECK(shell("grep -c '\"kernel\"' " + path).output == std::to_string(table->rows.size()) + "\n");
  const auto fail = [](const std::string& warning) { FAIL(warning); };
  const Selector selector(kernelSpecs(), table->device, {.userTable = table, .warn = fail});
  for (const TableRow& row : table->rows) {
    REQUIRE(selector.choose(row.problem).value().source == Source::userTable);
  }

  if (card != "h100") return;
  const Problem ofTailRow{.m = 8, .n = 22016, .k = 4096};
  const Plan plan = selector.choose(ofTailRow).value().plan;
  CHECK(kernelSpecs()[static_cast<size_t>(plan.kernel)].name ==
        "sm80_mma_f32x3_nn_16x16x128_s4_w1x1x8");
  CHECK(plan.splitK == 1);
}

}  // namespace
}  // namespace switchblas::test
