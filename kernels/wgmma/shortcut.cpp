#include "kernels/wgmma/shortcut.hpp"

namespace switchblas::wgmma {
namespace {

// Where threads read C and the bias themselves, they do so in packs.
bool addsInPacks(const Config& config, const GemmArgs& args) {
  const Operands& operands = args.operands;
  const Matrix& c = operands.c;
  const Bias& bias = operands.bias;
  const auto isAligned = [](const void* data, int64_t strides, int64_t elements) {
    return reinterpret_cast<uintptr_t>(data) % (2 * elements) == 0 && strides % elements == 0;
  };
  return sizeOf(config.input) == 2 && operands.beta.onDevice == nullptr &&
         (operands.beta.isKnownToBe(0) || isAligned(c.data, c.offset | c.ld | c.batchStride, 8)) &&
         (bias.data == nullptr || (!bias.perColumn && bias.type == config.input &&
                                   isAligned(bias.data, bias.batchStride, 4)));
}

}  // namespace

Shortcut shortcutOf(const Config& config, const GemmArgs& args) {
  const Problem& problem = args.problem;
  const Operands& operands = args.operands;
  // The reduce pass sees to the scalars and to D.
  if (args.schedule.reduction == Reduction::twoPass) {
    return hasShortcut(config, Shortcut::partial) ? Shortcut::partial : Shortcut::none;
  }
  // An alpha of 0 must keep NaN in A and B out of D.
  const bool hasAlpha = tma::isKnownFactor(operands.alpha);
  if (!config.hasShortcuts() || !hasAlpha || problem.output != config.usualOutput() ||
      problem.alignC != kFullAlignment || problem.pointerArrays || problem.m % 8 != 0 ||
      operands.activation != Activation::none || operands.scaleA.isVector ||
      operands.scaleB.isVector) {
    return Shortcut::none;
  }
  const bool readsC = !operands.beta.isKnownToBe(0);
  if (args.schedule.reduction == Reduction::cluster) {
    const bool suits = hasShortcut(config, Shortcut::inCluster) && addsInPacks(config, args);
    return suits ? Shortcut::inCluster : Shortcut::none;
  }
  if (!readsC && operands.bias.data == nullptr) return Shortcut::plain;
  if (config.swapped) return addsInPacks(config, args) ? Shortcut::adding : Shortcut::none;
  // With C from the ring, alpha is applied before the store.
  if (!suitsPreparedStore(problem.output, args, readsC || operands.alpha.value == 1)) {
    return Shortcut::none;
  }
  if (!readsC) return Shortcut::plain;
  return tma::mayLoadC(args) ? Shortcut::adding : Shortcut::none;
}

}  // namespace switchblas::wgmma
