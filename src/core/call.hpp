// One call, whatever its entry point. The API fills it in, normalise() completes its Problem, and a
// method turns it into launches.
#pragma once

#include <span>

#include "core/operands.hpp"

namespace switchblas {

struct Call {
  Problem problem;  // with m, n and batch positive
  Operands operands;
  // Of a complex call's scalars on the host. One on the device has both parts at its address.
  double imaginaryAlpha = 0;
  double imaginaryBeta = 0;
  // HERK's scalars have no imaginary part, even on the device. HERKX's alpha has one.
  bool hasRealAlpha = false;
  bool hasRealBeta = false;
  // A grouped call has these in place of operands. They share their types and precision.
  std::span<Group> groups;
  int smTarget = 0;           // the most SMs that the caller would have it use; 0 for all
  bool staysHere = false;     // is never forwarded for speed
  bool lacksProduct = false;  // it has none to take, or one of its groups, so A and B may be null
};

}  // namespace switchblas
