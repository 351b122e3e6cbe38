// How long each launch of the int8_residues method takes, on data that its guard keeps.
#pragma once

#include "core/residue_step.hpp"

namespace switchblas::residues {

double microsecondsOf(const ResidueStep& step, const DeviceInfo& device);

}  // namespace switchblas::residues
