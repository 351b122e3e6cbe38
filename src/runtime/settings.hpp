// What the user asked for, through the environment or the setters of the query API.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "heuristics/selector.hpp"
#include "runtime/logging/recorder.hpp"

namespace switchblas {

enum class LogLevel : uint8_t { off, summary, calls };

struct Settings {
  bool disabled = false;
  int suspensions = 0;  // calls of switchblasSuspend that no switchblasResume has matched
  bool neverFallsBack = false;
  bool nativeFp32 = false;
  bool withoutPairs = false;
  bool withoutResidues = false;
  bool verifies = false;
  bool batchInvariant = false;
  std::optional<bool> tf32Override;
  std::optional<int64_t> scratchLimit;
  LogLevel log = LogLevel::off;
  std::optional<int> forcedKernel;
  std::shared_ptr<const Table> userTable;
  std::shared_ptr<Recorder> recorder;
  std::filesystem::path censusFolder;  // empty unless `switchblas try` runs the program
};

inline bool mayForward(const Settings& settings) {
  return settings.disabled || settings.suspensions > 0 || !settings.neverFallsBack;
}

inline bool printsSummary(const Settings& settings) { return settings.log != LogLevel::off; }

// Whether a call must run as it was made: a kernel is forced, or the order of its sums is promised.
inline bool pinsThePlan(const Settings& settings) {
  return settings.forcedKernel || settings.batchInvariant;
}

// Also opens the files that the variables name. A value that cannot be used keeps its default, and
// `complain` is told why.
Settings settingsFromEnvironment(const std::function<void(const std::string&)>& complain);

SelectorOptions selectorOptionsOf(const Settings& settings, std::shared_ptr<const Table> calibrated,
                                  const std::function<void(const std::string&)>& complain);

// For a problem whose choice was another kernel.
std::string whyForcedKernelIsUnused(int kernel, const Problem& problem, const DeviceInfo& device);

// The index of a kernel of the catalogue. Throws std::runtime_error if there is none of that name.
int kernelNamed(std::string_view name);

}  // namespace switchblas
