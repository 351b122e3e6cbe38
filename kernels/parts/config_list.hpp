// Builds a family's list of configurations at compile time.
#pragma once

#include <array>
#include <cstddef>

#include "core/problem.hpp"

namespace switchblas {

inline constexpr std::array kAllLayouts{Layout::nn, Layout::nt, Layout::tn, Layout::tt};

// Every configuration once for each of `values` of one field.
template <class Config, size_t N, class Field, size_t M>
constexpr auto forEach(Field Config::*field, const std::array<Field, M>& values,
                       const std::array<Config, N>& configs) {
  std::array<Config, N * M> all{};
  for (size_t index = 0; index < all.size(); ++index) {
    all[index] = configs[index % N];
    all[index].*field = values[index / N];
  }
  return all;
}

template <class Config, size_t... N>
constexpr auto join(const std::array<Config, N>&... lists) {
  std::array<Config, (N + ...)> all{};
  size_t next = 0;
  const auto append = [&](const auto& list) {
    for (const Config& config : list) all[next++] = config;
  };
  (append(lists), ...);
  return all;
}

}  // namespace switchblas
