// The Steps that launch nothing. They learn what a call will need: its scratch memory, its time,
// and whether each of its products has a plan.
#pragma once

#include "heuristics/selector.hpp"

namespace switchblas {

class Tally final : Steps {
 public:
  Tally(const Call& call, const Choice& choice, const Chooser& chooser);

  bool isComplete() const { return isComplete_; }
  int64_t scratchBytes() const { return mostBytes_; }
  double microseconds() const { return microseconds_; }

  // That of the first product, for a plan without a kernel that is complete.
  const Choice& firstProduct() const { return firstProduct_.value(); }

 private:
  void add(const Call& call, const Choice& choice);

  void* scratch(int64_t bytes) override;
  void pass(const Pass& pass) override;
  void kernel(const Plan&, const GemmArgs&) override {}
  void gemm(const Call& part, const Problem& like) override;

  const Chooser& chooser_;
  int64_t heldBytes_ = 0;
  int64_t mostBytes_ = 0;
  double microseconds_ = 0;
  bool isComplete_ = true;
  std::optional<Choice> firstProduct_;
};

}  // namespace switchblas
