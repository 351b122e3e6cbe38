// Integer helpers for host and device code. They are constexpr, which lets kernels call them.
#pragma once

#include <bit>
#include <cstdint>

namespace switchblas {

template <class T, class U>
constexpr T ceilDiv(T value, U divisor) {
  return static_cast<T>((value + divisor - 1) / divisor);
}

template <class T, class U>
constexpr T roundUp(T value, U multiple) {
  return static_cast<T>(ceilDiv(value, multiple) * multiple);
}

// As a double, for sizes whose product may overflow 64 bits.
template <class... Factors>
constexpr double realProduct(Factors... factors) {
  return (static_cast<double>(factors) * ...);
}

// Division by a run-time constant as a multiply and a shift. Both sides must be below 2^31.
class Divisor {
 public:
  constexpr Divisor() = default;
  constexpr explicit Divisor(int value)
      : value_(value),
        shift_(31 + static_cast<int>(std::bit_width(static_cast<unsigned>(value - 1)))),
        multiplier_(static_cast<uint32_t>(ceilDiv(uint64_t{1} << shift_, value))) {}

  constexpr int value() const { return value_; }
  constexpr int divide(int dividend) const {
    return static_cast<int>((uint64_t{multiplier_} * static_cast<uint32_t>(dividend)) >> shift_);
  }

 private:
  int value_ = 1;
  int shift_ = 0;
  uint32_t multiplier_ = 1;
};

}  // namespace switchblas
