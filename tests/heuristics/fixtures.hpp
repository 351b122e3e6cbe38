// A made-up catalogue with every kind of kernel, so that these tests do not depend on which
// families were built, and other things that the tests of choosing and tuning share.
#pragma once

#include <random>

#include "heuristics/selector.hpp"

namespace switchblas::test {

std::span<const KernelSpec> madeUpSpecs();

inline DeviceInfo h100() { return describedDevice("h100").value(); }

// With tight leading dimensions.
Problem shapeOf(std::string_view type, Layout layout, int64_t m, int64_t n, int64_t k,
                int64_t batch = 1);

// Anything that a call can ask for: empty and huge sides, odd operands, little scratch.
Problem anyProblem(std::mt19937_64& random);

// The message of the std::runtime_error that `action` throws; empty if it throws none.
std::string failureOf(const std::function<void()>& action);

inline bool mentions(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

}  // namespace switchblas::test
