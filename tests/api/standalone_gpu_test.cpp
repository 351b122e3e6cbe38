// A C program that uses every helper function: without cuBLAS, and with it in either link order.
#include "tests/api/shell.hpp"
#include "tests/support/catch.hpp"

namespace switchblas::test {
namespace {

void expectEnding(const std::string& command, const std::string& ending) {
  const ShellResult result = shell(command + " gpu");
  CAPTURE(command, result.output);
  CHECK(result.status == 0);
  CHECK(result.output.ends_with("\n" + ending + "\n"));
}

TEST_CASE("A program multiplies with no cuBLAS in its process", "[api][standalone]") {
  expectEnding("SWITCHBLAS_LOAD_CUBLAS=0 $MOCKS/client_alone", "1 served, without cuBLAS");
}

TEST_CASE("cuBLAS's other routines share the handle in either link order", "[api][standalone]") {
  const std::string never = "SWITCHBLAS_FALLBACK=never ";
  expectEnding(never + "$MOCKS/client_ours_first", "1 served, with cuBLAS");
  expectEnding(never + "$MOCKS/client_cublas_first", "0 served, with cuBLAS");
  expectEnding(never + "$BIN/switchblas run --log off -- $MOCKS/client_cublas_first",
               "1 served, with cuBLAS");
}

}  // namespace
}  // namespace switchblas::test
