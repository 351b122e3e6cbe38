// What the user asked for, through the environment or the setters of the query API.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "heuristics/table.hpp"
#include "runtime/recorder.hpp"

namespace switchblas {

enum class LogLevel : uint8_t { off, summary, calls };

struct Settings {
  bool disabled = false;
  bool neverFallsBack = false;
  bool nativeFp32 = false;
  std::optional<bool> tf32Override;
  LogLevel log = LogLevel::off;
  std::optional<int> forcedKernel;
  std::shared_ptr<const Table> userTable;
  std::shared_ptr<Recorder> recorder;
};

inline bool mayForward(const Settings& settings) {
  return settings.disabled || !settings.neverFallsBack;
}

// Also opens the files that the variables name. A value that cannot be used keeps its default, and
// `complain` is told why.
Settings settingsFromEnvironment(const std::function<void(const std::string&)>& complain);

// The index of a kernel of the catalogue. Throws std::runtime_error if there is none of that name.
int kernelNamed(std::string_view name);

}  // namespace switchblas
