#include "tests/kernels/kernel_trial.hpp"

#include <cuda_runtime_api.h>
#include <fnmatch.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <sstream>

#include "kernels/catalogue.hpp"
#include "tools/checker/cases.hpp"

namespace switchblas::test {
namespace {

constexpr int kCrashStatus = 3;
constexpr unsigned kDefaultSeconds = 3;

bool isSelected(const std::string& name) {
  const char* globs = std::getenv("SWITCHBLAS_TEST_KERNELS");
  if (globs == nullptr || *globs == '\0') return true;
  std::istringstream list(globs);
  for (std::string glob; std::getline(list, glob, ',');) {
    if (fnmatch(glob.c_str(), name.c_str(), 0) == 0) return true;
  }
  return false;
}

// An alarm, unlike polling, also catches a launch that blocks behind a kernel that hangs.
class Watchdog {
 public:
  explicit Watchdog(const std::string& label) {
    lastWords = "HANG " + label + "\n";
    std::signal(SIGALRM, [](int) {
      [[maybe_unused]] const auto written =
          write(STDOUT_FILENO, lastWords.data(), lastWords.size());
      _exit(kCrashStatus);
    });
    const char* seconds = std::getenv("SWITCHBLAS_TEST_SECONDS");
    alarm(seconds == nullptr ? kDefaultSeconds : std::strtoul(seconds, nullptr, 10));
  }
  ~Watchdog() { alarm(0); }

 private:
  static inline std::string lastWords;
};

void report(const char* verdict, const std::string& label, const std::string& details) {
  std::printf("%s %s |%s\n", verdict, label.c_str(), details.c_str());
  std::fflush(stdout);
}

}  // namespace

std::vector<int> selectedKernels() {
  std::vector<int> kernels;
  for (int kernel = 0; kernel < std::ssize(kernelSpecs()); ++kernel) {
    if (isSelected(kernelSpecs()[kernel].name)) kernels.push_back(kernel);
  }
  return kernels;
}

std::vector<int> selectedKernels(const DeviceInfo& device) {
  std::vector<int> kernels = selectedKernels();
  std::erase_if(kernels,
                [&](int kernel) { return !checker::runsOn(kernelSpecs()[kernel], device); });
  return kernels;
}

std::vector<int> plainKernels(const DeviceInfo& device) {
  std::vector<int> kernels = selectedKernels(device);
  std::erase_if(kernels, [](int kernel) { return !kernelSpecs()[kernel].isPlain(); });
  return kernels;
}

bool passes(const std::string& label, const std::function<std::string()>& attempt) {
  std::fflush(stdout);
  const Watchdog watchdog(label);
  std::string failure;
  try {
    failure = attempt();
  } catch (const std::exception& error) {
    failure = std::string(" ") + error.what();
    if (cudaDeviceSynchronize() != cudaSuccess) {
      report("CRASH", label, failure);
      _exit(kCrashStatus);
    }
  }
  if (!failure.empty()) report("FAIL", label, failure);
  return failure.empty();
}

}  // namespace switchblas::test
