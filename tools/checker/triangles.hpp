// Writes one triangle of a square on the device, and leaves the other as it is.
#pragma once

#include "tools/harness/gpu.hpp"

namespace switchblas::checker {

enum class Conditioning : uint8_t {
  good,
  graded,   // rows and columns are scaled by powers of two up to 2^10 either way
  growing,  // the inverse has elements of up to about e^20
};

// TRSM's T, without a unit diagonal.
void fillTriangle(const harness::Gpu& gpu, const Problem& problem, const Matrix& t,
                  Conditioning conditioning);

// Sets the bytes of all that SYRK must neither read nor write.
void setOtherTriangle(const harness::Gpu& gpu, const Problem& problem, const Matrix& c,
                      uint8_t byte);

}  // namespace switchblas::checker
