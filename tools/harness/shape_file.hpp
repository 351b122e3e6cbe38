// Reads shape files and recordings: CSV with the columns m, n and k, and optionally suite, type,
// layout, batch, output, precision, align_a, align_b, align_c, pointer_arrays and scratch_limit.
// The types c32 and c64 take C in a layout too. A range for n, as in 1..512, makes the batch
// groups.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "tools/harness/shape.hpp"

namespace switchblas::harness {

constexpr int64_t kMaxShapeFileBytes = int64_t{64} << 20;
constexpr int64_t kMaxShapeSize = int64_t{1} << 40;  // of m, n, k and batch

// A shape's cells by the name of their column.
using ShapeCells = std::map<std::string, std::string, std::less<>>;

// Throws std::runtime_error, naming the cell and what it should hold.
Shape parseShape(ShapeCells cells);
Problem parseProblem(const ShapeCells& cells);  // of a shape that is neither complex nor grouped

// Rows in the file's order, repeats included; at least one. Throws std::runtime_error with the
// file, the line and the cause.
std::vector<Shape> readShapeFile(const std::filesystem::path& path);
std::vector<Shape> parseShapes(std::string_view text, const std::string& fileName);

}  // namespace switchblas::harness
