// The way of every call whose arguments have been checked: normalise, decide, get scratch memory
// once, launch.
#pragma once

#include "core/call.hpp"
#include "runtime/memory/workspace.hpp"
#include "runtime/outcome.hpp"
#include "runtime/switchboard.hpp"

namespace switchblas {

Outcome dispatch(Call& call, cudaStream_t stream, Workspace workspace, ThreadState& thread);

// What dispatch() would make of the call on `device`, given scratch memory. It launches nothing,
// and records nothing.
Outcome predict(Call& call, const DeviceInfo& device, const Switchboard& board);

}  // namespace switchblas
