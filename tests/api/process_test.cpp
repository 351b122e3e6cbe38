// The library inside other programs, against a mock cuBLAS. No GPU is visible, so every valid call
// is forwarded, and the log shows how it was understood.
#include <csignal>

#include "tests/api/shell.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/temporary_folder.hpp"

namespace switchblas::test {
namespace {

constexpr const char* kReachedMock = "mock cublasSgemm_v2 8 4 12, ldc 16, own handle";

ShellResult preloaded(const std::string& settings, int mathMode = 0,
                      const std::string& scope = "local") {
  return shell("CUDA_VISIBLE_DEVICES= LD_PRELOAD=$LIB/libswitchblas.so " + settings +
               " $MOCKS/client_host " + scope + " $MOCKS/libclient_plugin.so " +
               std::to_string(mathMode));
}

ShellResult run(const std::string& arguments, const std::string& settings = "") {
  return shell("CUDA_VISIBLE_DEVICES= " + settings + " $BIN/switchblas run " + arguments);
}

TEST_CASE("The exports are the frozen list, without versions", "[api]") {
  const ShellResult difference = shell(
      "nm -D --defined-only $LIB/libswitchblas.so | cut -d' ' -f3 | LC_ALL=C sort | "
      "diff tests/api/exports.txt -");
  CHECK(difference.output == "");
  CHECK(difference.status == 0);
}

TEST_CASE("The library needs no CUDA or C++ library to load", "[api]") {
  const ShellResult needed = shell("readelf -d $LIB/libswitchblas.so | grep NEEDED");
  CHECK(needed.has("libc.so"));
  for (const char* name : {"libcu", "libstdc++", "libfmt", "libspdlog"}) CHECK(!needed.has(name));
}

TEST_CASE("A preload into a shell changes and prints nothing", "[api]") {
  const TemporaryFolder folder;
  const ShellResult result =
      shell("cd " + (folder / "").string() +
            " && LD_PRELOAD=$LIB/libswitchblas_dlsym.so:$LIB/libswitchblas.so SWITCHBLAS_LOG=calls "
            "SWITCHBLAS_LOG_FILE=log SWITCHBLAS_RECORD=shapes SWITCHBLAS_KERNEL=unknown "
            "bash -c 'echo hello | cat; grep -c libcu /proc/$$/maps; ls; exit 3'");
  CHECK(result.output == "hello\n0\n");
  CHECK(result.status == 3);
}

TEST_CASE("A C99 client can ask for a choice without a GPU", "[api]") {
  const ShellResult result = shell("SWITCHBLAS_FALLBACK=never $MOCKS/client_query");
  CHECK(result.status == 0);
  CHECK(result.has("bf16"));
}

TEST_CASE("A call is forwarded to the cuBLAS that the program loaded, once", "[api]") {
  const std::string scope = GENERATE("local", "global");
  CHECK(preloaded("", 0, scope).output == kReachedMock + std::string("\nmock cublasLtMatmul\n"));

  const ShellResult logged = preloaded("SWITCHBLAS_LOG=calls", 0, scope);
  INFO(logged.output);
  CHECK(logged.has("[switchblas] cublasSgemm_v2 f32 TN 8x4x12 +C: forwarded (no GPU"));
  CHECK(!logged.has("[switchblas] cublasLtMatmul"));
  CHECK(logged.has("100.0%  forwarded"));
}

TEST_CASE("FALLBACK=never refuses, and DISABLE forwards all the same", "[api]") {
  const ShellResult refused = preloaded("SWITCHBLAS_FALLBACK=never");
  CHECK(refused.status == 15);
  CHECK(refused.output == "");

  const ShellResult disabled =
      preloaded("SWITCHBLAS_FALLBACK=never SWITCHBLAS_DISABLE=1 SWITCHBLAS_LOG=summary");
  CHECK(disabled.has(kReachedMock));
  CHECK(disabled.has("SWITCHBLAS_DISABLE is set"));
}

TEST_CASE("Under BATCH_INVARIANT no call is forwarded in silence", "[api]") {
  const ShellResult result = preloaded("SWITCHBLAS_BATCH_INVARIANT=1");
  CHECK(result.count("cublasSgemm_v2 goes to cuBLAS, which is not batch-invariant: no GPU") == 1);
  CHECK(result.has(kReachedMock));
}

TEST_CASE("VERIFY says at exit how much it checked, even if that is nothing", "[api]") {
  const ShellResult result = preloaded("SWITCHBLAS_VERIFY=1");
  CHECK(result.count(kReachedMock) == 1);
  CHECK(result.count("VERIFY: 0 calls agreed with cuBLAS, 0 differed, 0 unchecked") == 1);
}

TEST_CASE("The math mode and the environment decide the precision", "[api]") {
  struct Case {
    const char* settings;
    int mathMode;
    const char* problem;
  };
  const Case c = GENERATE(values<Case>({{"", 1, " tf32 TN 8x4x12 +C:"},
                                        {"", 2, " f32 TN 8x4x12 native +C:"},
                                        {"", 3, " tf32 TN 8x4x12 +C:"},
                                        {"", 3 + 16, " tf32 TN 8x4x12 +C:"},
                                        {"", 4, " f32 TN 8x4x12 +C:"},
                                        {"", 16, " f32 TN 8x4x12 +C:"},
                                        {"NVIDIA_TF32_OVERRIDE=0", 3, " f32 TN 8x4x12 +C:"},
                                        {"NVIDIA_TF32_OVERRIDE=1", 0, " tf32 TN 8x4x12 +C:"},
                                        {"NVIDIA_TF32_OVERRIDE=1", 4, " f32 TN 8x4x12 +C:"},
                                        {"NVIDIA_TF32_OVERRIDE=1", 2, " f32 TN 8x4x12 native +C:"},
                                        {"SWITCHBLAS_FP32=native", 0, " f32 TN 8x4x12 native +C:"},
                                        {"SWITCHBLAS_FP32=native", 3, " tf32 TN 8x4x12 +C:"}}));
  CAPTURE(c.settings, c.mathMode);
  CHECK(preloaded(std::string("SWITCHBLAS_LOG=calls ") + c.settings, c.mathMode).has(c.problem));
}

TEST_CASE("A value that cannot be used gets one warning, and the call goes on", "[api]") {
  const ShellResult result = preloaded("SWITCHBLAS_KERNEL=sm90_gone");
  CHECK(result.count("[switchblas]") == 1);
  CHECK(result.has("SWITCHBLAS_KERNEL=sm90_gone is ignored"));
  CHECK(result.has(kReachedMock));
}

TEST_CASE("Each rank has its own log and recording", "[api]") {
  const TemporaryFolder folder;
  const std::string log = folder / "run.log";
  const std::string shapes = folder / "shapes.csv";
  CHECK(!preloaded("RANK=3 SWITCHBLAS_LOG=summary SWITCHBLAS_LOG_FILE=" + log +
                   " SWITCHBLAS_RECORD=" + shapes)
             .has("switchblas"));
  CHECK(shell("cat " + (folder / "run.rank3.log").string()).has("[switchblas rank 3] top shapes"));
  CHECK(std::filesystem::exists(folder / "shapes.rank3.csv"));
  CHECK(!std::filesystem::exists(log));
}

TEST_CASE("run catches look-ups by handle, which a plain preload misses", "[api][run]") {
  const std::string program = " $MOCKS/client_host by-handle $MOCKS/libcublas.so.13 0";
  CHECK(
      !shell("SWITCHBLAS_LOG=calls LD_PRELOAD=$LIB/libswitchblas.so" + program).has("switchblas"));

  const ShellResult result = run("--log calls --" + program);
  INFO(result.output);
  CHECK(result.status == 0);
  CHECK(result.has("[switchblas] cublasSgemm_v2 f32 NN 1x1x1"));
  CHECK(result.count("mock cublasSgemm_v2 1 1 1, ldc 1, own handle") == 1);
  CHECK(result.has("other look-ups are undisturbed"));
  CHECK(!result.has("no GEMM call"));
}

TEST_CASE("run passes on arguments, the exit status and an existing preload", "[api][run]") {
  const ShellResult result = run(
      "-- sh -c 'printf \"<%s>\" \"$@\"; echo $LD_PRELOAD; exit 42' sh --log '' '[a,b]' -- bench",
      "LD_PRELOAD=libm.so.6");
  INFO(result.output);
  CHECK(result.status == 42);
  CHECK(result.has("<--log><><[a,b]><--><bench>libm.so.6:"));
  CHECK(result.has("/libswitchblas.so"));
  CHECK(result.has("no GEMM call"));
}

TEST_CASE("run passes on signals in both directions", "[api][run]") {
  CHECK(run("-- sh -c 'kill -TERM $$'; exit $?").status == 128 + SIGTERM);
  CHECK(run("-- sh -c 'trap \"exit 9\" USR1; kill -USR1 $PPID; "
            "for i in $(seq 100); do sleep 0.1; done'")
            .status == 9);
}

TEST_CASE("run names what is wrong before it starts the program", "[api][run]") {
  const TemporaryFolder folder;
  const std::string missing = folder / "missing";
  for (const std::string& flags : {"--table " + missing, "--record " + missing + "/shapes.csv"}) {
    const ShellResult result = run(flags + " -- echo started");
    CHECK(result.status != 0);
    CHECK(result.has(missing));
    CHECK(!result.has("started"));
  }
  const ShellResult absent = run("-- " + missing);
  CHECK(absent.status == 127);
  CHECK(absent.output == "switchblas: cannot run " + missing + ": No such file or directory\n");
}

}  // namespace
}  // namespace switchblas::test
