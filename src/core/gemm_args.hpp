// The first parameter of every GEMM kernel.
#pragma once

#include "core/operands.hpp"
#include "core/schedule.hpp"

namespace switchblas {

struct GemmArgs {
  Problem problem;
  Operands operands;
  Schedule schedule;
  void* partials = nullptr;
};

}  // namespace switchblas
