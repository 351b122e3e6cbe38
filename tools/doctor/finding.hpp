// One line of `switchblas doctor`'s report.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace switchblas::doctor {

// A warning: programs run, but may gain nothing. A failure: no call can be served.
enum class Status : uint8_t { ok, skipped, warning, failure };

struct Finding {
  std::string check;
  Status status = Status::ok;
  std::string text;
  std::string advice;  // what to do; every warning and failure has some
};

using Findings = std::vector<Finding>;

}  // namespace switchblas::doctor
