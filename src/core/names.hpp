// Lookup between an enum and an array that holds its names in the enum's order.
#pragma once

#include <algorithm>
#include <array>
#include <cctype>
#include <optional>
#include <string_view>

namespace switchblas {

inline bool equalIgnoringCase(std::string_view left, std::string_view right) {
  return std::ranges::equal(left, right, [](unsigned char l, unsigned char r) {
    return std::tolower(l) == std::tolower(r);
  });
}

template <class Enum, size_t N>
std::optional<Enum> findName(const std::array<std::string_view, N>& names, std::string_view name) {
  for (size_t index = 0; index < N; ++index) {
    if (equalIgnoringCase(names[index], name)) return static_cast<Enum>(index);
  }
  return std::nullopt;
}

}  // namespace switchblas
