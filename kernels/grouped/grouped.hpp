// Groups of 16-bit products on sm_90, in one persistent launch for each table.
#pragma once

#include "core/group_table.hpp"
#include "kernels/run_plan.hpp"

namespace switchblas::grouped {

constexpr const char* kKernelName = "sm90_wgmma_grouped";

// Whether the build has the kernel. Without it the functions below are not defined.
#ifdef SWITCHBLAS_HAS_GROUPED
constexpr bool kIsBuilt = true;
#else
constexpr bool kIsBuilt = false;
#endif

int64_t scratchBytesOf(const GroupTable& table);

// `input` is bf16 or f16.
cudaError_t launchTable(const GroupTable& table, DataType input, DataType output,
                        const Execution& execution);

}  // namespace switchblas::grouped
