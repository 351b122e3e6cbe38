// HTML and SVG in which text stays text: a string can enter only through markup(), which escapes
// it.
#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>

#include "tools/report/results.hpp"

namespace switchblas::report {

struct Markup {
  std::string source;

  Markup& operator+=(const Markup& more) {
    source += more.source;
    return *this;
  }
};

// Safe between tags and inside a quoted attribute, in HTML and in XML.
std::string escaped(std::string_view text);

template <class T>
auto asArgument(const T& value) {
  if constexpr (std::is_same_v<T, Markup>) {
    return std::string_view(value.source);
  } else if constexpr (std::is_arithmetic_v<T>) {
    return value;
  } else {
    return escaped(value);
  }
}

// Like fmt::format, but every argument other than a number or Markup is escaped.
template <class... Arguments>
Markup markup(fmt::format_string<decltype(asArgument(std::declval<const Arguments&>()))...> pattern,
              const Arguments&... arguments) {
  return {fmt::format(pattern, asArgument(arguments)...)};
}

// The words that the page and its charts have in common, as plain text.

std::string nameOfSuite(const std::string& suite);
std::string nameOfDevice(const Run& run);
std::string counted(size_t count, std::string_view noun);

// Such as "1.25×". A loss never reads as 1.00, and 0 is a dash.
std::string times(double speedup);

// With its precision where that is unusual, such as "f32 native TN 4096x16x4096".
std::string problemOf(const Row& row);

// The row in one line, for a tooltip.
std::string describe(const Row& row);

// The style class of a row or a mean: "win", "loss" or "fail".
std::string_view verdictOf(const Row& row);
std::string_view verdictOf(const Score& score);

}  // namespace switchblas::report
