// FP32 errors against FP64 on several kinds of data and depths, for docs/accuracy.md and the test
// that holds the library to them.
#pragma once

#include <string>

#include "tools/harness/oracle.hpp"

namespace switchblas::harness {

struct SurveyRow {
  std::string_view data;
  Problem problem;
  Error cublas;
  Error standard;  // switchblas in its default mode
  Error native;
  std::string kernel;  // that the default mode chose
};

// Needs about 4 GiB on the GPU.
std::vector<SurveyRow> surveyAccuracy(const Gpu& gpu);

}  // namespace switchblas::harness
