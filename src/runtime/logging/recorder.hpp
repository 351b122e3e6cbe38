// Writes each problem that a program runs to a file, from which `switchblas tune` makes a table.
// Many processes may append to one file at once.
#pragma once

#include <filesystem>
#include <mutex>
#include <set>

#include "core/problem.hpp"

namespace switchblas {

class Recorder {
 public:
  // Past this many distinct problems it forgets them all, so a line may then be written again.
  static constexpr size_t kMaxRemembered = 1 << 16;

  // Throws std::runtime_error if `path` cannot be written, or holds anything but a recording.
  explicit Recorder(const std::filesystem::path& path);

  // A failure to write is a warning.
  void record(const Problem& problem);

  size_t remembered() const;

 private:
  const std::filesystem::path path_;
  mutable std::mutex mutex_;
  std::set<Problem> seen_;
};

}  // namespace switchblas
