// Runs a grouped call whose arguments have been checked: in one launch, or group by group.
#pragma once

#include "core/group_table.hpp"
#include "runtime/dispatch.hpp"

namespace switchblas {

// The groups share their types and precision.
Outcome dispatchGrouped(std::vector<Group> groups, cudaStream_t stream, Workspace workspace,
                        ThreadState& thread);

}  // namespace switchblas
