// Operands for timing any problem, cut from memory that is allocated once and refilled only when
// the input type changes.
#pragma once

#include "tools/harness/gpu.hpp"
#include "tools/harness/variant.hpp"

namespace switchblas::harness {

class Arena {
 public:
  static constexpr int kMaxSets = 100;
  // Far more than any L2, so that operands are cold again when a round comes back to them.
  static constexpr int64_t kInputBytes = int64_t{4} << 30;

  // Grows beyond `inputBytes` only for a problem that needs more for a single set.
  explicit Arena(const Gpu& gpu, int64_t inputBytes = kInputBytes);

  // Between 1 and kMaxSets sets of operands that share no memory, with alpha = 1, beta = 0 and
  // inputs uniform in [-1, 1]. They have exactly the problem's alignments, with tight leading
  // dimensions where those allow it, and pointer arrays if it has them. They are valid until the
  // next call. Throws if the GPU cannot hold one set.
  // FP8 sets share two per-tensor scales. Where B's FP8 type is not A's, B holds bytes that were
  // drawn for A's: finite, but not uniform.
  std::vector<Operands> operandsFor(const Problem& problem);

  // Complex matrices are tight, with strides in complex elements. Each group has room for the
  // largest n.
  std::vector<Operands> operandsFor(const Problem& problem, const Variant& variant);

 private:
  static constexpr int64_t kScaleStride = 4;  // floats, which keeps both scales 16-byte aligned

  std::vector<Operands> fp8OperandsFor(const Problem& problem, Fp8Variant variant);
  void fillInputs(DataType type, int64_t bytes);
  void usePointerArrays(std::vector<Operands>& sets, const Problem& problem);

  const Gpu& gpu_;
  DeviceBuffer inputs_;
  DeviceBuffer outputs_;
  DeviceBuffer pointers_;
  DeviceBuffer scales_{2 * kScaleStride * sizeof(float)};
  DeviceBuffer blockScales_;
  DataType filledType_ = DataType::f32;
  int64_t filledBytes_ = 0;
};

}  // namespace switchblas::harness
