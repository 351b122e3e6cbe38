// Compares every element of a result with FP64, and buffers with what they should hold, all on the
// device. Findings add up until they are read.
#pragma once

#include <string>

#include "tools/harness/data_kinds.hpp"
#include "tools/harness/gpu.hpp"
#include "tools/harness/operations.hpp"

namespace switchblas::checker {

// What D's buffer holds outside the matrix. No kernel would compute it, not even from NaN.
constexpr uint8_t kGuardByte = 0x5A;

enum class Damage : uint8_t { aroundD, pastScratch, secondRun };

// How far a result may be from FP64's.
enum class Accuracy : uint8_t {
  exact,
  typical,    // for data whose rounding errors cancel
  worstCase,  // for any data
};

class Inspector {
 public:
  explicit Inspector(const harness::Gpu& gpu);

  // `operands` are strided, with host scalars and with C apart from D. Each element of D is
  // replaced by guard bytes once it has been judged, so that all of its buffer should then be
  // guard. SYRK's other triangle is left alone. TRSM is judged by its residual, whatever the
  // accuracy, with the right-hand sides in C.
  void judgeAndErase(const Problem& problem, const Operands& operands, Accuracy accuracy,
                     harness::ImaginaryParts imaginary = {});

  // Each element of D must have the bits of its twin and, if `isSymmetric`, of its mirror image.
  // One NaN is as good as another, and in a complex result so is either zero.
  void compareTwins(const Problem& problem, const Matrix& d, const harness::HardData& data,
                    bool isSymmetric);

  // Expects guard bytes if `expected` is null. Addresses and `bytes` are multiples of 16.
  void compare(Damage kind, const void* found, const void* expected, int64_t bytes);

  // Waits for the stream. Returns the findings in words, or nothing if all is well.
  std::string takeFindings();

 private:
  void clear();

  const harness::Gpu& gpu_;
  harness::DeviceBuffer findings_;
};

// Writes one element on the GPU's stream.
void setElement(const harness::Gpu& gpu, void* address, DataType type, double value);

}  // namespace switchblas::checker
