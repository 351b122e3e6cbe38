// Judges the libswitchblas.so that `switchblas run` would preload, by calling it as a program does.
#pragma once

#include <filesystem>

#include "tools/doctor/finding.hpp"

namespace switchblas::doctor {

Finding checkLibrary(const std::filesystem::path& folder);

// Small exact products in the main types, on the current GPU. Needs no cuBLAS.
Findings selfTest(const std::filesystem::path& folder);

}  // namespace switchblas::doctor
