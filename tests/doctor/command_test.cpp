// `switchblas doctor` where no GPU is visible.
#include <nlohmann/json.hpp>

#include "tests/api/shell.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/temporary_folder.hpp"

namespace switchblas::test {
namespace {

ShellResult doctorWith(const std::string& settings, const std::string& arguments = "") {
  return shell("CUDA_VISIBLE_DEVICES= " + settings + " $BIN/switchblas doctor " + arguments);
}

TEST_CASE("Without a GPU the doctor fails, says what to do and checks the rest", "[doctor]") {
  const ShellResult result = doctorWith("", "--json -- $MOCKS/client_alone --json");
  INFO(result.output);
  CHECK(result.status == 1);
  const auto report = nlohmann::json::parse(result.output);
  CHECK(report["ok"] == false);
  std::map<std::string, std::string> statuses;
  for (const auto& finding : report["findings"]) {
    statuses[finding["check"]] = finding["status"];
    if (finding["status"] == "failure") CHECK(finding.contains("advice"));
  }
  CHECK((statuses["driver"] == "failure") != (statuses["gpu"] == "failure"));
  for (const char* check : {"library", "cublas", "program"}) CHECK(statuses[check] == "ok");
  for (const char* check : {"table", "self-test"}) CHECK(statuses[check] == "skipped");
}

TEST_CASE("The doctor names the cuBLAS that the library would load", "[doctor]") {
  CHECK(doctorWith("LD_LIBRARY_PATH=$MOCKS").has("/mocks/libcublas.so.13, for programs"));
  CHECK(doctorWith("SWITCHBLAS_LOAD_CUBLAS=0").has("none to fall back on"));
}

TEST_CASE("The doctor warns of settings, and writes to none of the user's files", "[doctor]") {
  const TemporaryFolder folder;
  const std::string file = folder / "file";
  const ShellResult result = doctorWith(
      "SWITCHBLAS_DISABLE=1 SWITCHBLAS_FP32=fast SWITCHBLAS_LOG=calls "
      "SWITCHBLAS_LOG_FILE=" +
      file + " SWITCHBLAS_RECORD=" + file);
  CHECK(result.has("warning  settings   SWITCHBLAS_DISABLE is set"));
  CHECK(result.has("warning  settings   SWITCHBLAS_FP32=fast is ignored"));
  CHECK(!std::filesystem::exists(file));
}

TEST_CASE("The doctor notices a command that was copied without its library", "[doctor]") {
  const TemporaryFolder folder;
  const std::string bin = folder / "bin";
  const ShellResult result =
      shell("mkdir " + bin + " && cp $BIN/switchblas " + bin + " && " + bin + "/switchblas doctor");
  CHECK(result.status == 1);
  CHECK(result.has("failure  library"));
  CHECK(result.has("Keep lib/ beside bin/"));
}

}  // namespace
}  // namespace switchblas::test
