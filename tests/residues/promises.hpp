// What the int8_residues method promises, checked alike on the host and on a GPU.
#pragma once

#include "tests/residues/experiment.hpp"

namespace switchblas::test {

struct Machine {
  std::function<Aftermath(const Experiment&)> run;
  // Of the rows and the columns of a result, how many are held to the reference.
  int64_t judgedSide = 0;
};

// Each takes 1 part for real data and 2 for complex.
void checkKindsOfData(const Machine& machine, int parts);
void checkLayouts(const Machine& machine, int parts);
void checkScalars(const Machine& machine, int parts);
void checkBatches(const Machine& machine, int parts);
void checkPanels(const Machine& machine, int parts);
void checkSymmetry(const Machine& machine, int parts);
void checkEqualLines(const Machine& machine, int parts);

// Normal data, but for a few lines on either side that the guard refuses or may not use.
Factors factorsForBothRoutes(const Problem& problem);

}  // namespace switchblas::test
