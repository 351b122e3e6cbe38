// The names of enums, each in its enum's order, and the lookup from a name.
#pragma once

#include <algorithm>
#include <array>
#include <cctype>
#include <optional>
#include <span>
#include <string_view>

namespace switchblas {

constexpr std::array<std::string_view, 9> kTypeNames{"f16", "bf16", "f32",       "f64",      "i8",
                                                     "i32", "e4m3", "e4m3_e5m2", "e5m2_e4m3"};
constexpr std::array<std::string_view, 4> kLayoutNames{"NN", "NT", "TN", "TT"};
constexpr std::array<std::string_view, 4> kPrecisionNames{"standard", "tf32", "native",
                                                          "fast_sums"};
constexpr std::array<std::string_view, 6> kEpilogueNames{"none", "relu",      "gelu",
                                                         "bias", "bias_relu", "bias_gelu"};
constexpr std::array<std::string_view, 5> kScalingNames{"tensor", "vector", "blocks",
                                                        "squares_of_a", "squares_of_b"};
constexpr std::array<std::string_view, 5> kOperationNames{"gemm", "gram", "lower_tiles", "syrk",
                                                          "trsm"};
constexpr std::array<std::string_view, 2> kTriangleNames{"lower", "upper"};
constexpr std::array<std::string_view, 2> kSideNames{"left", "right"};

inline bool equalIgnoringCase(std::string_view left, std::string_view right) {
  return std::ranges::equal(left, right, [](unsigned char l, unsigned char r) {
    return std::tolower(l) == std::tolower(r);
  });
}

template <class Enum>
std::optional<Enum> findName(std::span<const std::string_view> names, std::string_view name) {
  for (size_t index = 0; index < names.size(); ++index) {
    if (equalIgnoringCase(names[index], name)) return static_cast<Enum>(index);
  }
  return std::nullopt;
}

}  // namespace switchblas
