// Reads shape files and recordings: CSV with a shape on each row.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "tools/harness/shape_cells.hpp"

namespace switchblas::harness {

// Rows in the file's order, repeats included; at least one. Throws std::runtime_error with the
// file, the line and the cause.
std::vector<Shape> readShapeFile(const std::filesystem::path& path);
std::vector<Shape> parseShapes(std::string_view text, const std::string& fileName);

}  // namespace switchblas::harness
