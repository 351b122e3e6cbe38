// The one list of Problem's fields as files spell them. Tables, recordings, shape files and timings
// are all read and written by walking it, so a new field is a member of Problem and a line here.
#pragma once

#include <span>
#include <string>

#include "core/problem.hpp"

namespace switchblas {

struct ProblemField {
  enum class Kind : uint8_t { number, alignment, flag, word };

  std::string_view name;
  Kind kind = Kind::number;
  // A word is got and set as its place in `words`.
  int64_t (*get)(const Problem&) = nullptr;
  void (*set)(Problem&, int64_t) = nullptr;
  int64_t least = 0;
  int64_t most = 1;
  std::span<const std::string_view> words;
  bool isRequired = false;  // in a table. An absent one means what it did in format 1.

  std::string textIn(const Problem& problem) const;
  std::optional<int64_t> valueOfWord(std::string_view word) const;  // in any letter case
  bool accepts(int64_t value) const;
  std::string expected() const;  // such as "a whole number from 1 to 16"
};

constexpr int64_t kMaxSide = int64_t{1} << 40;  // of m, n, k and batch

// In the order of a file's columns. `type` is first, since it also sets the usual output and
// precision.
std::span<const ProblemField> problemFields();

// What a problem of this `type` has in the fields that a file leaves out.
Problem usualProblemLike(const Problem& problem);

// Why no call has these fields together, in words for the user; empty if one may.
std::string_view whyFieldsClash(const Problem& problem);

// All names, and all of a problem's values, with commas between.
std::string problemColumns();
std::string problemCells(const Problem& problem);

}  // namespace switchblas
