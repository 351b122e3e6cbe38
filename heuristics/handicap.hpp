// What a plan costs a program beyond the time that a race shows.
#pragma once

#include "core/kernel_spec.hpp"
#include "core/problem.hpp"

namespace switchblas {

// A time counts this many times over when plans compete, in the selector and in the tuner.
double handicapOf(const KernelSpec& spec, const Problem& problem);

}  // namespace switchblas
