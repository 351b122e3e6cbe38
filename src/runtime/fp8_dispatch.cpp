#include "runtime/fp8_dispatch.hpp"

#include <algorithm>
#include <vector>

#include "core/kernel_spec.hpp"
#include "kernels/fp8/fp8.hpp"
#include "runtime/memory/scratch.hpp"

namespace switchblas {
namespace {

struct Panel {
  Problem problem;
  Operands operands;
  Problem toSums;  // the same product with an f32 result
  Choice choice;
};

// All but the product itself is left to the quantising pass.
Operands operandsToSums(const Panel& panel, void* sums) {
  const Operands& o = panel.operands;
  const Matrix tight{sums, panel.problem.m};
  return {o.a, o.b, tight, tight, o.alpha, {}, o.scaleA, o.scaleB};
}

// Empty if a panel has no kernel.
std::vector<Panel> panelsOf(const Call& call, Extent extent, const DeviceInfo& device,
                            ThreadState& thread) {
  std::vector<Panel> panels;
  const Problem& whole = call.problem;
  for (int64_t row = 0; row < whole.m; row += extent.rows) {
    for (int64_t column = 0; column < whole.n; column += extent.columns) {
      Panel panel{whole, operandsOfPanel(call.operands, {row, column}, whole)};
      panel.problem.m = std::min(extent.rows, whole.m - row);
      panel.problem.n = std::min(extent.columns, whole.n - column);
      panel.toSums = panel.problem;
      panel.toSums.output = DataType::f32;
      panel.toSums.scratchLimit = whole.scratchLimit / 2;
      setAlignments(panel.toSums, operandsToSums(panel, nullptr));
      const std::optional<Choice> choice = choose(panel.toSums, device, thread);
      if (!choice) return {};
      panel.choice = *choice;
      panels.push_back(panel);
    }
  }
  return panels;
}

cudaError_t runPanel(const Panel& panel, const Fp8Output& output, const Execution& ofSums,
                     int64_t sumBytes) {
  const cudaError_t error = runPlan(
      panel.toSums, operandsToSums(panel, ofSums.scratch), panel.choice.plan, panel.choice.scratch,
      {ofSums.device, ofSums.stream, static_cast<char*>(ofSums.scratch) + sumBytes});
  if (error != cudaSuccess) return error;
  return fp8::launchQuantise(panel.problem, panel.operands, output, ofSums);
}

}  // namespace

Outcome runBlockScaled(const Call& call, const DeviceInfo& device) {
  const Problem& p = call.problem;
  if constexpr (fp8::kHasBlockScaled) {
    if (device.sm == 90 && std::max({p.m, p.n, p.k}) <= kMaxIndex) {
      return afterLaunch({.flops = flopsOf(p), .problem = p, .kernel = fp8::kBlockScaledName},
                         fp8::launchBlockScaled(p, call.operands, {device, call.stream}));
    }
  }
  return Outcome::declined("block scales, with no kernel for this size or GPU", p);
}

Outcome runWithFp8Output(const Call& call, const Fp8Output& output, const DeviceInfo& device,
                         ThreadState& thread) {
  const Problem& problem = call.problem;
  if (problem.m % kFullAlignment != 0)
    return Outcome::declined("FP8 output with odd sizes", problem);
  const Extent extent = fp8OutputPanelOf(problem);
  const std::vector<Panel> panels = panelsOf(call, extent, device, thread);
  if (panels.empty()) return Outcome::declined("no kernel for this GPU", problem);

  const int64_t sumBytes =
      roundUp(extent.rows * extent.columns * sizeOf(DataType::f32), kScratchAlignment);
  int64_t planBytes = 0;
  for (const Panel& panel : panels) planBytes = std::max(planBytes, panel.choice.scratch.bytes());
  const Scratch scratch(sumBytes + planBytes, call.workspace, call.stream, device);
  if (!scratch.isAvailable()) return Outcome::declined("no memory for FP8 output", problem);

  cudaError_t error = output.amax == nullptr
                          ? cudaSuccess
                          : cudaMemsetAsync(output.amax, 0, sizeof(float), call.stream);
  for (size_t i = 0; i < panels.size() && error == cudaSuccess; ++i) {
    error = runPanel(panels[i], output, {device, call.stream, scratch.data()}, sumBytes);
  }
  return afterLaunch(Outcome::served(problem, panels.front().choice), error);
}

}  // namespace switchblas
