// The query API as tests use it.
#pragma once

#include <switchblas/switchblas.h>

#include <string>

#include "tests/support/catch.hpp"

namespace switchblas::test {

inline switchblasStatistics_t statisticsNow() {
  switchblasStatistics_t statistics{sizeof statistics};
  REQUIRE(switchblasGetStatistics(&statistics) == CUBLAS_STATUS_SUCCESS);
  return statistics;
}

inline switchblasChoice_t lastChoice() {
  switchblasChoice_t choice{sizeof choice};
  REQUIRE(switchblasGetLastChoice(&choice) == CUBLAS_STATUS_SUCCESS);
  return choice;
}

// While one lives, nothing is forwarded.
struct OwnKernelsOnly {
  OwnKernelsOnly() { switchblasSetFallback(SWITCHBLAS_FALLBACK_NEVER); }
  OwnKernelsOnly(const OwnKernelsOnly&) = delete;
  OwnKernelsOnly& operator=(const OwnKernelsOnly&) = delete;
  ~OwnKernelsOnly() {
    switchblasSetFallback(SWITCHBLAS_FALLBACK_AUTO);
    // Also after a test that ended early.
    switchblasSetKernel(nullptr);
  }
};

}  // namespace switchblas::test
