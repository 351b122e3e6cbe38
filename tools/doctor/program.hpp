// Judges one program: which cuBLAS it would load, and whether `switchblas run` can catch its calls.
#pragma once

#include "tools/doctor/finding.hpp"

namespace switchblas::doctor {

// `name` is a command, a script or a shared library.
Findings checkProgram(const std::string& name);

}  // namespace switchblas::doctor
