#include "heuristics/tally.hpp"

#include <algorithm>

#include "methods/methods.hpp"

namespace switchblas {
namespace {

// It reads half of what it writes of A, and as much as it writes of B.
double bytesMovedBy(const Expand& expand) {
  const ComplexPanel& panel = expand.panel;
  const auto elementsOf = [](const ComplexCopy& copy) {
    return static_cast<double>(copy.count) * static_cast<double>(copy.batchStride);
  };
  return (1.5 * elementsOf(panel.a) + 2 * elementsOf(panel.b)) * sizeOf(panel.real.input);
}

}  // namespace

Tally::Tally(const Call& call, const Choice& choice, const Chooser& chooser) : chooser_(chooser) {
  add(call, choice);
}

void Tally::add(const Call& call, const Choice& choice) {
  const int64_t heldBefore = heldBytes_;
  // A kernel's time covers the passes around it.
  if (choice.plan.hasKernel()) microseconds_ += choice.microseconds;
  if (choice.plan.hasKernel() && call.groups.empty()) {
    // Known since it was chosen, which spares a cached call the walk.
    scratch(choice.scratch.bytes());
  } else {
    expand(call, choice, *this);
  }
  heldBytes_ = heldBefore;
}

void* Tally::scratch(int64_t bytes) {
  heldBytes_ += bytes;
  mostBytes_ = std::max(mostBytes_, heldBytes_);
  return nullptr;
}

void Tally::pass(const Pass& pass) {
  if (const auto* expand = std::get_if<Expand>(&pass)) {
    microseconds_ += passMicroseconds(bytesMovedBy(*expand), chooser_.device());
  }
}

void Tally::gemm(const Call& part, const Problem& like) {
  const std::optional<Choice> choice = chooser_.choose(like);
  isComplete_ &= choice.has_value();
  if (!choice) return;
  if (!firstProduct_) firstProduct_ = choice;
  add(part, *choice);
}

}  // namespace switchblas
