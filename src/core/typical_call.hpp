// A call for a problem that came without one, so that a method can say what it would do with it.
// It has strides but no addresses, and must never be launched.
#pragma once

#include <vector>

#include "core/call.hpp"

namespace switchblas {

class TypicalCall {
 public:
  // Columns are as far apart as the problem's alignments ask. Groups are all of one size.
  explicit TypicalCall(const Problem& problem);
  TypicalCall(const TypicalCall&) = delete;
  TypicalCall& operator=(const TypicalCall&) = delete;

  const Call& call() const { return call_; }

 private:
  std::vector<Group> groups_;
  Call call_;
};

}  // namespace switchblas
