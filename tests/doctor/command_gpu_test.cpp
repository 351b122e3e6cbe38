// `switchblas doctor` on a healthy machine.
#include "tests/api/shell.hpp"
#include "tests/support/catch.hpp"

namespace switchblas::test {
namespace {

TEST_CASE("The doctor's self-test passes, with cuBLAS and without", "[doctor]") {
  const std::string settings = GENERATE("", "SWITCHBLAS_LOAD_CUBLAS=0", "SWITCHBLAS_DISABLE=1");
  const ShellResult result = shell(settings + " $BIN/switchblas doctor -- $BIN/example_plain");
  CAPTURE(settings, result.output);
  CHECK(result.status == 0);
  CHECK(result.has("ok       gpu"));
  CHECK(result.count(" is exact with ") == 4);
  CHECK(result.has("example_plain links cuBLAS 13"));
}

}  // namespace
}  // namespace switchblas::test
