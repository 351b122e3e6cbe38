// The frame of the methods in which one kernel of the catalogue multiplies: copies before it, and
// the sum of a split k after it. If the copies would pass the scratch limit, all three run panel by
// panel.
#pragma once

#include "methods/method.hpp"

namespace switchblas {

// Moves every operand to the part of the product that starts at `origin`.
void moveToPanel(Operands& operands, Origin origin, const Problem& problem);

// Where in scratch a panel's copies go.
struct Copies {
  char* a = nullptr;
  char* b = nullptr;
  bool reusesA = false;  // the copy from the panel before is still the right one
};

// Asks for the pass that makes the copies, if there are any, and points `args` at them.
using MakeCopies = void (*)(GemmArgs& args, const Recipe& recipe, Copies copies, Steps& steps);

void expandInPanels(const Call& call, const Recipe& recipe, MakeCopies makeCopies, Steps& steps);

inline std::string_view whyPanelsAreIllegal(const Plan& plan, const Problem&) {
  return plan.hasKernel() ? "" : "no kernel is named";
}

}  // namespace switchblas
