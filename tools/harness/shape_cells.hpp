// A shape from its cells: m, n and k, and optionally suite, type, layout, batch, output, precision,
// align_a, align_b, align_c, pointer_arrays and scratch_limit. The types c32 and c64 take C in a
// layout too. A range for n, as in 1..512, makes the batch groups.
#pragma once

#include <optional>

#include "tools/harness/csv.hpp"
#include "tools/harness/shape.hpp"

namespace switchblas::harness {

constexpr int64_t kMaxShapeSize = int64_t{1} << 40;  // of m, n, k and batch

using ShapeCells = Cells;

// Also as spreadsheets write it, unless that is ambiguous or has lost digits.
std::optional<int64_t> parseWholeNumber(std::string_view cell);

// Throws std::runtime_error, naming the cell and what it should hold.
Shape parseShape(ShapeCells cells);
Problem parseProblem(const ShapeCells& cells);  // of a shape that is neither complex nor grouped

}  // namespace switchblas::harness
