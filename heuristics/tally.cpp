#include "heuristics/tally.hpp"

#include <algorithm>

#include "heuristics/pass_times.hpp"
#include "methods/methods.hpp"

namespace switchblas {

Tally::Tally(const Call& call, const Choice& choice, const Chooser& chooser) : chooser_(chooser) {
  add(call, choice);
}

void Tally::add(const Call& call, const Choice& choice) {
  const int64_t heldBefore = heldBytes_;
  // A kernel's time covers the passes around it.
  const bool isOneKernel = choice.spec != nullptr && !choice.spec->isOneStepOfMany();
  if (isOneKernel) microseconds_ += choice.microseconds;
  if (isOneKernel && call.groups.empty()) {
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

void Tally::pass(const Pass& pass) { microseconds_ += microsecondsOf(pass, chooser_.device()); }

void Tally::gemm(const Call& part, const Problem& like) {
  const std::optional<Choice> choice = chooser_.choose(like);
  isComplete_ &= choice.has_value();
  if (!choice) return;
  if (!firstProduct_) firstProduct_ = choice;
  add(part, *choice);
}

}  // namespace switchblas
