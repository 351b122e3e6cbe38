// Results as JSON and CSV hold them: the names of their fields, and the way back from a file.
#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <string_view>

#include "tools/report/results.hpp"

namespace switchblas::report {

// JSON has the run's fields once, and CSV on every row. Such a CSV file is also a shape file.
nlohmann::ordered_json fieldsOf(const Run& run);
nlohmann::ordered_json fieldsOf(const Row& row);
nlohmann::ordered_json fieldsOf(const Group& group);

// Either format, told apart by content. There is at least one row, and all text is printable.
// Throws std::runtime_error with the file, the line or row, and the cause.
Results readResults(const std::filesystem::path& path);
Results parseResults(std::string_view bytes, const std::string& fileName);

}  // namespace switchblas::report
