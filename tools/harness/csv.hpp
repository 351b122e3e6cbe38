// CSV as spreadsheets really save it, and CSV that is safe to open in one.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace switchblas::harness {

// Drops byte-order marks, turns UTF-16 into UTF-8, and ends every line with '\n' alone.
std::string normalizeText(std::string_view bytes);

// Cuts the first row off `text` and returns its cells, unquoted and trimmed. A quoted cell may span
// lines. Throws std::runtime_error if a quote is never closed.
std::vector<std::string> takeCsvRow(std::string_view& text, char separator);

// `text` as one cell, which no spreadsheet takes for a formula.
std::string csvCell(std::string_view text);

// `text` as valid UTF-8 on one line without control characters, for messages, tables and JSON.
std::string printable(std::string_view text);

}  // namespace switchblas::harness
