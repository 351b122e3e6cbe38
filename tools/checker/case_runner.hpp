// Runs one Case on the GPU: lays out its operands among NaN and guard bytes, runs its plan on dirty
// scratch, and has the Inspector look at everything that the kernel could have written.
#pragma once

#include "tools/checker/cases.hpp"
#include "tools/checker/inspector.hpp"
#include "tools/harness/fill.hpp"
#include "tools/harness/plan_runner.hpp"

namespace switchblas::checker {

class CaseRunner {
 public:
  explicit CaseRunner(const harness::Gpu& gpu);

  // What went wrong, in words; empty if nothing did. Throws on a CUDA error.
  std::string run(const Case& testCase);

  // The same on the device that `chooser` describes.
  std::string run(const Case& testCase, const Chooser& chooser);

  // The same without the case's plan. `contender` may use that many bytes of plans().scratch().
  std::string run(const Case& testCase, const harness::Contender& contender, int64_t scratchBytes);

  const harness::PlanRunner& plans() const { return plans_; }

 private:
  // The operands as the Inspector takes them, with everything but D filled.
  Operands prepareInputs(const Case& testCase);
  Operands prepareSolve(const Case& testCase);
  void setScales(Operands& operands, const Case& testCase);
  Scale blockScales(bool ofB, const Case& testCase);
  // The same operands as the kernel gets them.
  Operands disguise(Operands operands, const Case& testCase);
  // Runs `call` on a fresh D, and with the first `used` bytes of scratch set to `dirt`.
  void multiply(const Case& testCase, const std::function<void()>& call, int64_t used,
                uint8_t dirt);
  void setBytes(void* data, uint8_t byte, int64_t count) const;

  const harness::Gpu& gpu_;
  harness::PlanRunner plans_{gpu_};
  Inspector inspector_{gpu_};
  harness::DeviceBuffer a_;
  harness::DeviceBuffer b_;
  harness::DeviceBuffer c_;
  harness::DeviceBuffer d_;
  harness::DeviceBuffer firstD_;
  harness::DeviceBuffer bias_;
  harness::DeviceBuffer scales_;
  harness::DeviceBuffer periodicScales_;
  std::array<harness::DeviceBuffer, 2> blockScales_;
  harness::DeviceBuffer scalars_;
  harness::DeviceBuffer pointers_;
};

}  // namespace switchblas::checker
