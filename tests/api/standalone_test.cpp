// The helper functions that stand in for cuBLAS's, as far as they go without a GPU.
#include "runtime/cublas/standalone.hpp"

#include "runtime/cublas/standalone_copies.hpp"
#include "tests/api/shell.hpp"
#include "tests/support/catch.hpp"

namespace switchblas::test {
namespace {

TEST_CASE("A program that links only switchblas needs no cuBLAS to load", "[api][standalone]") {
  const ShellResult libraries = shell("ldd $MOCKS/client_alone");
  CHECK(libraries.has("libswitchblas.so"));
  CHECK(!libraries.has("libcublas"));
}

TEST_CASE("The helpers answer as cuBLAS does, with it and without", "[api][standalone]") {
  const std::string theirs = shell("$MOCKS/client_cublas_first").output;
  const std::string answers = theirs.substr(0, theirs.find("0 served"));
  REQUIRE(theirs == answers + "0 served, with cuBLAS\n");
  CHECK(shell("$MOCKS/client_ours_first").output == theirs);
  CHECK(shell("SWITCHBLAS_LOAD_CUBLAS=0 $MOCKS/client_ours_first").output == theirs);
  CHECK(shell("SWITCHBLAS_LOAD_CUBLAS=0 $MOCKS/client_alone").output ==
        answers + "0 served, without cuBLAS\n");
}

TEST_CASE("An old cuBLAS's handle is never taken for ours", "[api][standalone]") {
  // The mock makes handles, but has no atomics mode, SM count target or emulation strategy.
  const ShellResult result = shell("LD_LIBRARY_PATH=$MOCKS $MOCKS/client_alone");
  INFO(result.output);
  CHECK(result.has("null handles: 15 15 15\n"));
}

TEST_CASE("Without a GPU or cuBLAS there is no handle", "[api][standalone]") {
  CHECK(shell("CUDA_VISIBLE_DEVICES= SWITCHBLAS_LOAD_CUBLAS=0 $MOCKS/client_alone gpu")
            .has("failed: cublasCreate"));
}

TEST_CASE("Our handle keeps valid settings and refuses others", "[api][standalone]") {
  using namespace standalone;
  Handle state{.smCount = 132};
  auto* const handle = reinterpret_cast<cublasHandle_t>(&state);

  int target = -1;
  CHECK(setSmCountTarget(handle, 132) == CUBLAS_STATUS_SUCCESS);
  CHECK(setSmCountTarget(handle, 133) == CUBLAS_STATUS_INVALID_VALUE);
  CHECK(setSmCountTarget(handle, -1) == CUBLAS_STATUS_INVALID_VALUE);
  CHECK(getSmCountTarget(handle, &target) == CUBLAS_STATUS_SUCCESS);
  CHECK(target == 132);
  CHECK(getSmCountTarget(handle, nullptr) == CUBLAS_STATUS_INVALID_VALUE);
  CHECK(getSmCountTarget(nullptr, &target) == CUBLAS_STATUS_NOT_INITIALIZED);

  cublasEmulationStrategy_t strategy{};
  CHECK(setEmulationStrategy(handle, CUBLAS_EMULATION_STRATEGY_EAGER) == CUBLAS_STATUS_SUCCESS);
  CHECK(setEmulationStrategy(handle, cublasEmulationStrategy_t(3)) == CUBLAS_STATUS_INVALID_VALUE);
  CHECK(getEmulationStrategy(handle, &strategy) == CUBLAS_STATUS_SUCCESS);
  CHECK(strategy == CUBLAS_EMULATION_STRATEGY_EAGER);

  cublasAtomicsMode_t atomics{};
  CHECK(setAtomicsMode(handle, CUBLAS_ATOMICS_ALLOWED) == CUBLAS_STATUS_SUCCESS);
  CHECK(getAtomicsMode(handle, &atomics) == CUBLAS_STATUS_SUCCESS);
  CHECK(atomics == CUBLAS_ATOMICS_ALLOWED);
}

TEST_CASE("A copy refuses a negative length and columns that overlap", "[api][standalone]") {
  using Copy = standalone::Copy<int>;
  CHECK(Copy::vector(-1, 4, nullptr, 1, nullptr, 1) == CUBLAS_STATUS_INVALID_VALUE);
  CHECK(Copy::matrix(3, 2, 4, nullptr, 2, nullptr, 3) == CUBLAS_STATUS_INVALID_VALUE);
}

}  // namespace
}  // namespace switchblas::test
