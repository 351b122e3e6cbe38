#include "heuristics/pass_times.hpp"

#include "core/integer_math.hpp"
#include "heuristics/cost_model.hpp"
#include "heuristics/residue_times.hpp"

namespace switchblas {
namespace {

double timeOf(const auto&, const DeviceInfo&) { return 0; }

// It reads half of what it writes of A, and as much as it writes of B.
double timeOf(const Expand& pass, const DeviceInfo& device) {
  const ComplexPanel& panel = pass.panel;
  const double elements = realProduct(1.5, panel.a.count, panel.a.batchStride) +
                          realProduct(2, panel.b.count, panel.b.batchStride);
  return passMicroseconds(elements * sizeOf(panel.real.input), device);
}

double timeOf(const RunResidues& pass, const DeviceInfo& device) {
  return residues::microsecondsOf(pass.step, device);
}

double timeOf(const Transpose& pass, const DeviceInfo& device) {
  return passMicroseconds(realProduct(pass.mirrors ? 1 : 2, pass.ofSource.rows,
                                      pass.ofSource.columns, pass.batch, pass.elementBytes),
                          device);
}

double timeOf(const FinishTriangle& pass, const DeviceInfo& device) {
  const TrianglePanel& panel = pass.panel;
  const Problem& p = panel.whole.problem;
  const int parts = partsOf(p);
  const int copies = (p.operation == Operation::gram ? 2 : 1) * (p.readsC ? 2 : 1);
  const int bytes = parts * (parts * sizeOf(accumulatorOf(p.input)) + copies * sizeOf(p.output));
  const double share = panel.origin.row == panel.origin.column ? 0.5 : 1;
  constexpr double kOverCopy = 1.4;  // it waits for the sums, and then again for C
  return passMicroseconds(
      realProduct(kOverCopy, share, panel.extent.rows, panel.extent.columns, panel.batch, bytes),
      device);
}

// Each row waits for the one before, and an SM takes a few dozen right-hand sides at a time.
double timeOf(const Substitute& pass, const DeviceInfo& device) {
  constexpr double kRowOfOneByte = 0.012;
  constexpr int kSidesOfSm = 32;
  const DiagonalBlock& block = pass.block;
  const int64_t rounds = ceilDiv(block.sides, device.smCount * kSidesOfSm);
  return passMicroseconds(realProduct(2, block.size, block.sides, sizeOf(block.type)), device) +
         realProduct(kRowOfOneByte, block.size, sizeOf(block.type), rounds);
}

}  // namespace

double microsecondsOf(const Pass& pass, const DeviceInfo& device) {
  return std::visit([&device](const auto& each) { return timeOf(each, device); }, pass);
}

}  // namespace switchblas
