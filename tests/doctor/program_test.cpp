// The doctor's verdicts on small programs and Python environments, which each test makes.
#include "tools/doctor/program.hpp"

#include <fstream>

#include "tests/api/shell.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/temporary_folder.hpp"
#include "tools/doctor/inspect.hpp"

namespace switchblas::test {
namespace {

using doctor::Status;

// A "#!" line cannot hold the folder's awkward name, so it goes through the link $PLAIN.
constexpr const char* kHelpers = R"sh(
  program() { echo "const char* text = \"$TEXT\"; int main(void) { return 0; }" >main.c &&
              cc main.c -o program -Wl,--no-as-needed "$@"; }
  library() { echo "const char* words = \"$2\";" >library.c &&
              cc -shared library.c -o "$1" -Wl,-soname,"$1"; }
  python() { printf '#!/bin/sh\necho "%s"\necho "%s/site"\n' "$PWD" "$PWD" >python3 &&
             chmod +x python3 && ln -s "$PWD" "$PLAIN" &&
             printf '#!/usr/bin/env -S %s/python3 -u\n' "$PLAIN" >program; }
  wheel() { mkdir -p "${1%/*}" && touch "$1"; }
)sh";

struct Case {
  const char* setUp;  // makes ./program
  Status worst;
  const char* text;
};

void check(const Case& c) {
  const TemporaryFolder temporary;
  const std::string folder = temporary / "it's here";
  std::filesystem::create_directory(folder);
  const ShellResult made =
      shell("cd \"" + folder + "\" || exit; PLAIN=" + (temporary / "plain").string() + kHelpers +
            c.setUp);
  CAPTURE(c.setUp, made.output);
  REQUIRE(made.status == 0);

  Status worst = Status::ok;
  std::string report;
  for (const doctor::Finding& finding : doctor::checkProgram(folder + "/program")) {
    worst = std::max(worst, finding.status);
    report += finding.text + "\n";
    if (finding.status != Status::ok) CHECK(!finding.advice.empty());
  }
  INFO(report);
  CHECK(worst == c.worst);
  CHECK(report.find(c.text) != std::string::npos);
}

TEST_CASE("The doctor tells whether a binary's cuBLAS can be caught", "[doctor]") {
  check(GENERATE(values<Case>({
      {"library libcublas.so.12; program libcublas.so.12 '-Wl,-rpath,$ORIGIN'", Status::ok,
       "here/libcublas.so.12, which can be caught"},
      {"library libcublas.so.11; program libcublas.so.11 '-Wl,-rpath,$ORIGIN'", Status::failure,
       "only 12 and 13"},
      {"library libcublas-a1.so.12; program libcublas-a1.so.12", Status::failure, "cannot find"},
      {"library libcublas.so.12; library libcublas.so.13; program libcublas* '-Wl,-rpath,$ORIGIN'",
       Status::warning, "two versions"},
      {"TEXT=CUBLAS_LOGINFO_DBG; program", Status::failure, "program has cuBLAS inside it"},
      {"library libgpu.so CUBLAS_LOGINFO_DBG; program libgpu.so '-Wl,-rpath,$ORIGIN'",
       Status::warning, "libgpu.so has cuBLAS inside it"},
      {"program -static", Status::failure, "statically linked"},
      {"TEXT=libcublas.so.13; program", Status::ok, "may open cuBLAS"},
      {"program", Status::warning, "no sign of cuBLAS"},
      {"TEXT=libcublas.so.13; program; chmod u+s program", Status::failure, "setuid"},
      {"ln -s $MOCKS/client_ours_first program", Status::ok, "needs no preload"},
      {"ln -s $MOCKS/client_cublas_first program", Status::warning, "switchblas after cuBLAS"},
      {"program -L$LIB -l:libswitchblas.so.0; sed -i s/blas.so.0/blas.so.X/ program",
       Status::failure, "libswitchblas.so.X, which the loader cannot find"},
      {"ln -s $MOCKS/libclient_plugin.so program", Status::ok, "mocks/libcublas.so.13"},
  })));
}

TEST_CASE("The doctor follows a script to the cuBLAS of its environment", "[doctor]") {
  check(GENERATE(values<Case>({
      {"python; wheel site/nvidia/cu13/lib/libcublas.so.13", Status::ok, "has cuBLAS 13"},
      {"python; wheel site/nvidia/cublas/lib/libcublas.so.12", Status::ok, "has cuBLAS 12"},
      {"python; wheel site/torch/lib/libcublas-1a2b.so.11", Status::failure, "has cuBLAS 11"},
      {"python; wheel lib/libcublas.so.12.8.4", Status::ok, "has cuBLAS 12"},
      {"python; wheel site/nvidia/cu13/lib/libcublas.so.13; wheel site/torch/lib/libcublas.so.12",
       Status::warning, "two versions"},
      {"python; wheel site/nvidia/cu13/lib/libcublasLt.so.13", Status::warning, "has no cuBLAS"},
      {"python; wheel site/jaxlib/version.py", Status::warning, "has JAX"},
      {"python; chmod -x python3", Status::failure, "does not run"},
      {"echo '#!/bin/sh' >program", Status::warning, "script for /bin/sh"},
      {"echo 'import torch' >program", Status::failure, "is not a program"},
      {"mkdir program", Status::failure, "cannot find"},
  })));
}

TEST_CASE("A text is found wherever it lies in a large file", "[doctor]") {
  const TemporaryFolder folder;
  const size_t offset = GENERATE(0, (1 << 20) - 3, 1 << 21);
  std::ofstream(folder / "file") << std::string(offset, '\0') << "needle";
  CHECK(doctor::holdsText(folder / "file", "needle"));
  CHECK(!doctor::holdsText(folder / "file", "needles"));
}

}  // namespace
}  // namespace switchblas::test
