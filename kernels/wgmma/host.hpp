// What the host knows of a wgmma kernel: its Config's name and spec, for the catalogue.
#pragma once

#include "kernels/wgmma/config.hpp"

namespace switchblas::wgmma {

// The name does not depend on `sharedBytes`.
KernelSpec describe(const Config& config, int sharedBytes = 0);

// The second entry of a Config that alsoTurnsB.
KernelSpec describeTurningB(const Config& config, int sharedBytes);

}  // namespace switchblas::wgmma
