// Runs real programs, as a user would from a shell. The command finds the build in $BIN, $LIB and
// $MOCKS, and inherits none of the library's settings.
#pragma once

#include <sys/wait.h>

#include <cstdio>
#include <filesystem>
#include <string>

namespace switchblas::test {

struct ShellResult {
  int status = 0;
  std::string output;  // stdout and stderr

  int count(std::string_view text) const {
    int found = 0;
    for (size_t at = output.find(text); at != std::string::npos; at = output.find(text, at + 1)) {
      ++found;
    }
    return found;
  }
  bool has(std::string_view text) const { return count(text) > 0; }
};

inline ShellResult shell(const std::string& command) {
  const std::string bin = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  const std::string script =
      "unset RANK NVIDIA_TF32_OVERRIDE $(env | grep -o '^SWITCHBLAS_[A-Z0-9_]*'); BIN='" + bin +
      "'; LIB=$BIN/../lib; MOCKS=$LIB/mocks; exec 2>&1; " + command;
  ShellResult result;
  FILE* const pipe = popen(script.c_str(), "r");
  if (pipe == nullptr) throw std::runtime_error("cannot start a shell");
  for (int byte = std::fgetc(pipe); byte != EOF; byte = std::fgetc(pipe)) {
    result.output += static_cast<char>(byte);
  }
  result.status = WEXITSTATUS(pclose(pipe));
  return result;
}

// Runs a hidden GPU test in a process of its own, under a timeout.
inline ShellResult hiddenTest(const std::string& name, const std::string& settings = "") {
  ShellResult result = shell("SWITCHBLAS_FALLBACK=never " + settings +
                             " timeout -k 2 90 $BIN/switchblas_gpu_tests '" + name + "'");
  if (result.has("No test cases matched")) result.status = 1;
  return result;
}

}  // namespace switchblas::test
