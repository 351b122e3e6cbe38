// The first step of every call after its entry point. It settles the edge cases, so that no method
// meets them, and gives the Problem all that follows from the operands.
#pragma once

#include "core/call.hpp"

namespace switchblas {

enum class Normalised : uint8_t { hasWork, changesNothing, lacksInputs };

// - With no product to take, k and alpha become 0, and A and B null.
// - A product with one contiguous row becomes its transpose, unless it `isPinned`: its kernel is
//   forced, or its order of sums promised.
// - Real types have nothing to conjugate.
// - Groups that change nothing are dropped, and the largest comes first.
// - A matrix times its own transpose stays here.
Normalised normalise(Call& call, bool isPinned);

// For another try with less memory.
void limitScratch(Call& call, int64_t bytes);

// Turns the call into that of D's transpose, op(B)' op(A)'. C and D keep their descriptions.
void transpose(Call& call);

// A contiguous vector as one column. Nothing steps by its ld, so that may as well be aligned.
Matrix asColumn(Matrix vector, int64_t length);

}  // namespace switchblas
