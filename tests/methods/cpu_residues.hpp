// The steps of the int8_residues method on the host, with the kernels' own arithmetic and layouts.
// Up to the FP64 kernel, they leave the same bytes in scratch memory.
#pragma once

namespace switchblas {

struct ResidueStep;

namespace test {

void runResiduesOnCpu(const ResidueStep& step);

}  // namespace test
}  // namespace switchblas
