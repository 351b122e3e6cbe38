// How the int8_residues method cuts a call so that its planes fit the scratch limit.
#pragma once

#include <optional>

#include "core/residue_step.hpp"

namespace switchblas::residues {

struct PanelLayout {
  int64_t m = 0;  // multiples of a tile's sides, so they may pass the problem's
  int64_t n = 0;
  int64_t k = 0;
  int64_t batch = 0;
  Offsets offsets;
};

// The panels that repeat the least work. Empty if none fit, or only far too many.
std::optional<PanelLayout> layOutPanels(const Problem& problem);

}  // namespace switchblas::residues
