// Under torchrun, every process gets a log and a recording of its own.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>

namespace switchblas {

// Empty unless the launcher set RANK to a number.
inline std::string rankOfProcess() {
  const char* const value = std::getenv("RANK");
  const std::string rank = value == nullptr ? "" : value;
  return rank.find_first_not_of("0123456789") == std::string::npos ? rank : "";
}

// "run.log" becomes "run.rank3.log". A device or a pipe, such as /dev/stdout, stays as it is.
inline std::filesystem::path pathOfRank(std::filesystem::path path) {
  const std::string rank = rankOfProcess();
  std::error_code ignored;
  if (rank.empty() || std::filesystem::is_other(path, ignored)) return path;
  return path.replace_extension("rank" + rank + path.extension().string());
}

}  // namespace switchblas
