// CSV as spreadsheets really save it, and CSV that is safe to open in one.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace switchblas::harness {

// By the name of their column, in which "Align A" and "align-a" both become align_a.
using Cells = std::map<std::string, std::string, std::less<>>;

struct CsvRow {
  Cells cells;  // unquoted and trimmed
  char separator = ',';
};

// What sets one kind of file apart. Its functions may throw std::runtime_error.
struct CsvFormat {
  std::vector<std::string_view> keyColumns;  // a line that names them all is a header
  std::string_view ifNoHeader;               // the message
  bool allowsRaggedRows = false;             // with more or fewer cells than the header

  // A line that starts with # is a comment, unless this is set and the line fills a key column.
  bool rowsMayStartWithHash = false;

  std::function<void(std::vector<std::string>& columns)> onHeader;  // may rename them
  std::function<void(std::string_view line)> onComment;
};

// Calls `onRow` for each row that holds anything. Lines above the first header are titles. Joined
// files have several headers, each with its own columns and separator. Throws std::runtime_error
// with the file, the line and the cause, which may be one that `onRow` threw.
void readCsv(std::string_view bytes, const std::string& fileName, const CsvFormat& format,
             const std::function<void(CsvRow)>& onRow);

// `text` as one cell, which no spreadsheet takes for a formula, nor readCsv() for a comment.
std::string csvCell(std::string_view text);

}  // namespace switchblas::harness
