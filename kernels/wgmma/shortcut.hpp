// The host's choice of a consumer's loop. In a program other kernels run between two calls, so each
// jump to code that is not in the instruction cache costs up to half a microsecond. The usual calls
// therefore get loops of their own, which hold nothing that they do not need.
#pragma once

#include "kernels/tma/tensor_maps.hpp"
#include "kernels/wgmma/config.hpp"

namespace switchblas::wgmma {

using tma::Shortcut;

constexpr bool hasShortcut(const Config& config, Shortcut shortcut) {
  if (!config.hasShortcuts()) return false;
  if (shortcut == Shortcut::plain) return true;
  if (sizeOf(config.input) != 2) return false;
  if (shortcut == Shortcut::inCluster) {
    return config.reducesInCluster() && config.blocksPerConsumer() * config.width() <= 160;
  }
  return shortcut == Shortcut::adding || !config.swapped;
}

// Given an aligned D, and that C is not read or comes through the ring.
constexpr bool suitsPreparedStore(DataType output, const GemmArgs& args, bool alphaIsOne) {
  const Operands& operands = args.operands;
  const Bias& bias = operands.bias;
  return args.problem.output == output && args.problem.m % 8 == 0 &&
         args.schedule.reduction == Reduction::none && operands.activation == Activation::none &&
         (bias.data == nullptr || (!bias.perColumn && alphaIsOne));
}

Shortcut shortcutOf(const Config& config, const GemmArgs& args);

}  // namespace switchblas::wgmma
