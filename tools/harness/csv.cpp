#include "tools/harness/csv.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <stdexcept>

namespace switchblas::harness {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr std::string_view kNoBreakSpace = "\xC2\xA0";

void appendUtf8(std::string& text, uint32_t code) {
  const int trailing = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  const uint32_t lead = trailing == 0 ? 0 : 0xFF80 >> trailing;
  text += static_cast<char>(lead | code >> (6 * trailing));
  for (int i = trailing - 1; i >= 0; --i) text += static_cast<char>(0x80 | (code >> (6 * i) & 63));
}

std::string fromUtf16(std::string_view bytes, bool bigEndian) {
  std::string text;
  uint32_t highSurrogate = 0;
  for (size_t i = 0; i + 1 < bytes.size(); i += 2) {
    const uint32_t unit = static_cast<uint8_t>(bytes[bigEndian ? i : i + 1]) << 8 |
                          static_cast<uint8_t>(bytes[bigEndian ? i + 1 : i]);
    if (unit >> 10 == 0xD800 >> 10) {
      highSurrogate = unit & 1023;
    } else {
      const bool isLowSurrogate = unit >> 10 == 0xDC00 >> 10;
      appendUtf8(text, isLowSurrogate ? 0x10000 + (highSurrogate << 10 | (unit & 1023)) : unit);
    }
  }
  return text;
}

std::string replaceAll(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (size_t at = text.find(from); at != std::string_view::npos; at = text.find(from)) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

std::string trimmed(std::string_view text) {
  const size_t first = text.find_first_not_of(" \t");
  if (first == std::string_view::npos) return {};
  return std::string(text.substr(first, text.find_last_not_of(" \t") + 1 - first));
}

// Cuts off a quoted string, in which "" stands for one quote, and returns what it says.
std::string takeQuoted(std::string_view& text) {
  std::string content;
  do {
    const size_t close = text.find('"', 1);
    if (close == std::string_view::npos) throw std::runtime_error("a quote is never closed");
    content += text.substr(1, close);
    text.remove_prefix(close + 1);
  } while (text.starts_with('"'));
  content.pop_back();
  return content;
}

// The length of the valid UTF-8 character that starts `text`, or 0.
size_t characterLength(std::string_view text) {
  const auto lead = static_cast<uint8_t>(text[0]);
  const auto length = static_cast<size_t>(std::countl_one(lead));
  if (length == 0) return 1;
  if (length == 1 || length > std::min<size_t>(4, text.size())) return 0;
  uint32_t code = lead & (0x7F >> length);
  for (size_t i = 1; i < length; ++i) code = code << 6 | (text[i] & 63);
  std::string canonical;
  appendUtf8(canonical, code);
  const bool isCharacter = code >= 0xA0 && code <= 0x10FFFF && code >> 11 != 0xD800 >> 11;
  return isCharacter && text.starts_with(canonical) ? length : 0;
}

}  // namespace

std::string normalizeText(std::string_view bytes) {
  const bool bigEndian = bytes.starts_with("\xFE\xFF");
  const bool isUtf16 = bigEndian || bytes.starts_with("\xFF\xFE");
  std::string text = isUtf16 ? fromUtf16(bytes, bigEndian) : std::string(bytes);
  text = replaceAll(replaceAll(text, kByteOrderMark, ""), kNoBreakSpace, " ");
  return replaceAll(replaceAll(text, "\r\n", "\n"), "\r", "\n");
}

std::vector<std::string> takeCsvRow(std::string_view& text, char separator) {
  const std::string ends{separator, '\n'};
  std::vector<std::string> cells;
  for (bool more = true; more;) {
    while (text.starts_with(' ')) text.remove_prefix(1);
    std::string cell = text.starts_with('"') ? takeQuoted(text) : "";
    const size_t end = std::min(text.find_first_of(ends), text.size());
    cells.push_back(trimmed(cell.append(text.substr(0, end))));
    more = end < text.size() && text[end] == separator;
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return cells;
}

std::string csvCell(std::string_view text) {
  std::string cell(text);
  if (cell.find_first_of("=+-@\t\r") == 0) cell.insert(0, 1, '\'');
  if (cell.find_first_of(",;\"\t\r\n") == std::string::npos) return cell;
  return '"' + replaceAll(cell, "\"", "\"\"") + '"';
}

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const size_t length = characterLength(text);
    const bool isControl = length == 1 && (text[0] < ' ' || text[0] == '\x7F');
    result += length == 0 ? "?" : isControl ? " " : text.substr(0, length);
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return result;
}

}  // namespace switchblas::harness
