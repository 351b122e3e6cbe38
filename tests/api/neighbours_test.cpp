// What else lives in a program: threads with small stacks, a second cuBLAS, older headers.
#include "tests/api/shell.hpp"
#include "tests/support/catch.hpp"

namespace switchblas::test {
namespace {

const std::string kHost = " $MOCKS/client_neighbours ";
const std::string kPreload =
    "CUDA_VISIBLE_DEVICES= LD_PRELOAD=$LIB/libswitchblas_dlsym.so:$LIB/libswitchblas.so ";

TEST_CASE("Thread-local storage is under 1 KiB, so the smallest stack still starts", "[api]") {
  const ShellResult segment =
      shell("readelf -lW $LIB/libswitchblas.so | awk '$1 == \"TLS\" {print $6}'");
  CHECK(std::stoi(segment.output, nullptr, 16) < 1024);
  CHECK(shell(kPreload + kHost + "thread").status == 0);
}

TEST_CASE("With cuBLAS 12 and 13 in one process, each client keeps to its own", "[api]") {
  const std::string arguments =
      GENERATE("local $MOCKS/libclient_plugin_12.so $MOCKS/libclient_plugin.so",
               "local $MOCKS/libclient_plugin.so $MOCKS/libclient_plugin_12.so",
               "global $MOCKS/libclient_plugin_12.so $MOCKS/libclient_plugin.so",
               "global $MOCKS/libclient_plugin.so $MOCKS/libclient_plugin_12.so",
               "by-handle $MOCKS/libcublas.so.12 $MOCKS/libcublas.so.13");
  const std::string settings = GENERATE("", "SWITCHBLAS_DISABLE=1");
  CAPTURE(arguments, settings);
  const ShellResult bare = shell(kHost + arguments);
  REQUIRE(bare.has("mock 12 cublasSscal_v2, own handle"));
  REQUIRE(bare.has("mock 13 cublasSscal_v2, own handle"));
  const ShellResult preloaded = shell(kPreload + settings + kHost + arguments);
  CHECK(preloaded.output.ends_with(bare.output));
  CHECK(preloaded.count("[switchblas]") == (arguments.starts_with("by-handle") ? 1 : 0));
}

TEST_CASE("A handle with controls of FP64 emulation has its FP64 calls forwarded", "[api]") {
  const auto isForwardedForThem = [](const std::string& mode) {
    return shell(kPreload + "SWITCHBLAS_LOG=calls" + kHost + mode + " $MOCKS/libclient_plugin.so")
        .has("forwarded (controls of cuBLAS's FP64 emulation)");
  };
  CHECK(isForwardedForThem("controls"));
  CHECK_FALSE(isForwardedForThem("local"));
}

TEST_CASE("The sources use no name that the headers of cuBLAS 13.0.0 lack", "[api]") {
  // Between them these match all that 13.1 added. A name in quotes is looked up at run time.
  const ShellResult uses = shell(
      "grep -rnE '(^|[^\"A-Za-z])(CUBLAS\\w*FIXEDPOINT|CUBLASLT_\\w*(EMULATION_DESC|768xAUTO)|"
      "cublas\\w*(FixedPoint|EmulationSpecial|EmulationDesc)|cudaEmulation)' "
      "src include tools bench examples kernels");
  CHECK(uses.output == "");
  CHECK(uses.status == 1);
}

}  // namespace
}  // namespace switchblas::test
