// Operands for timing any problem, cut from memory that is allocated once and refilled only when
// the input type changes.
#pragma once

#include "tools/harness/data_kinds.hpp"
#include "tools/harness/spread.hpp"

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
  // FP8 sets share their scales, which are per tensor or in blocks. Where B's FP8 type is not A's,
  // B holds bytes that were drawn for A's: finite, but not uniform. Strides count complex elements,
  // and each group has room for the largest n. A symmetric product has one matrix for A and B.
  // TRSM has a steady triangle and uniform right-hand sides.
  std::vector<Operands> operandsFor(const Problem& problem, Spread spread = {});

  // Gives the latest sets other inputs. Throws unless the problem is a real, strided product
  // that is not FP8.
  void useData(const std::vector<Operands>& sets, const Problem& problem, DataKind kind);

  // Adds to the latest sets what withoutEpilogue() leaves out. A beta is 1.
  void addEpilogue(std::vector<Operands>& sets, const Problem& problem);

 private:
  static constexpr int64_t kScaleStride = 4;  // floats, which keeps both scales 16-byte aligned

  std::vector<Operands> solvesFor(const Problem& problem);
  int64_t reserveSets(int64_t inputBytes, int64_t outputBytes, const Problem& problem);
  void addFp8Mode(std::vector<Operands>& sets, const Problem& problem);
  void fillInputs(DataType type, int64_t bytes);
  void usePointerArrays(std::vector<Operands>& sets, const Problem& problem);

  const Gpu& gpu_;
  DeviceBuffer inputs_;
  DeviceBuffer outputs_;
  DeviceBuffer pointers_;
  DeviceBuffer scales_{2 * kScaleStride * sizeof(float)};
  DeviceBuffer blockScales_;
  DeviceBuffer lineValues_;  // a bias, or scales by the line
  DataType filledType_ = DataType::f32;
  int64_t filledBytes_ = 0;
  int64_t usedOutputBytes_ = 0;
};

}  // namespace switchblas::harness
