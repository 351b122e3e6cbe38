// Operands for timing any problem, cut from memory that is allocated once and refilled only when
// the input type changes.
#pragma once

#include <optional>

#include "tools/harness/gpu.hpp"

namespace switchblas::harness {

class Arena {
 public:
  static constexpr int kMaxSets = 100;

  explicit Arena(const Gpu& gpu);

  // Between 1 and kMaxSets sets of operands that share no memory, with alpha = 1, beta = 0 and
  // inputs uniform in [-1, 1]. They have exactly the problem's alignments, with tight leading
  // dimensions where those allow it, and pointer arrays if it has them. They are valid until the
  // next call. Throws if the GPU cannot hold one set.
  std::vector<Operands> operandsFor(const Problem& problem);

 private:
  const Gpu& gpu_;
  DeviceBuffer inputs_;
  DeviceBuffer outputs_;
  DeviceBuffer pointers_;
  std::optional<DataType> filledWith_;
};

}  // namespace switchblas::harness
