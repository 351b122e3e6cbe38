// Table in, JSON out: one row to a line, with defaults left out, so that files diff well.
#include <unistd.h>

#include <charconv>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <iomanip>
#include <sstream>
#include <stdexcept>

#include "heuristics/table.hpp"

namespace switchblas {
namespace {

std::string quote(std::string_view text) {
  std::string quoted = "\"";
  for (const char letter : text) {
    if (letter == '"' || letter == '\\') quoted += '\\';
    // A command line may hold any bytes, and only valid UTF-8 could be read back.
    quoted += letter >= ' ' && letter <= '~' ? letter : '?';
  }
  return quoted + '"';
}

template <class T>
std::string jsonOf(const T& value) {
  if constexpr (std::is_same_v<T, bool>) {
    return value ? "true" : "false";
  } else if constexpr (std::is_enum_v<T>) {
    return quote(nameOf(value));
  } else if constexpr (std::is_arithmetic_v<T>) {
    std::array<char, 32> digits{};
    return {digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr};
  } else {
    return quote(value);
  }
}

// A JSON object on one line.
class Line {
 public:
  template <class T>
  Line& add(std::string_view key, const T& value) {
    fields_.append(fields_.empty() ? "" : ", ").append(jsonOf(key)).append(": ");
    fields_ += jsonOf(value);
    return *this;
  }

  template <class T>
  Line& addUnless(std::string_view key, T value, std::type_identity_t<T> usual) {
    return value == usual ? *this : add(key, value);
  }

  std::string text() const { return "{" + fields_ + "}"; }

 private:
  std::string fields_;
};

float rounded(float value, double stepsPerUnit) {
  return static_cast<float>(std::round(value * stepsPerUnit) / stepsPerUnit);
}

std::string formatRow(const TableRow& row, const Table& table) {
  const Problem& problem = row.problem;
  Problem usual;
  setShapeType(usual, shapeTypeOf(problem));
  return Line()
      .add("type", shapeTypeOf(problem))
      .add("layout", problem.layout)
      .add("m", problem.m)
      .add("n", problem.n)
      .add("k", problem.k)
      .addUnless("batch", problem.batch, usual.batch)
      .addUnless("output", problem.output, usual.output)
      .addUnless("precision", problem.precision, usual.precision)
      .addUnless("align_a", problem.alignA, usual.alignA)
      .addUnless("align_b", problem.alignB, usual.alignB)
      .addUnless("align_c", problem.alignC, usual.alignC)
      .addUnless("pointer_arrays", problem.pointerArrays, usual.pointerArrays)
      .addUnless("scratch_limit", problem.scratchLimit, usual.scratchLimit)
      .add("kernel", table.kernels.at(static_cast<size_t>(row.plan.kernel)))
      .addUnless("split_k", row.plan.splitK, 1)
      .addUnless("reduction", row.plan.reduction, Reduction::none)
      .addUnless("band", row.plan.band, kDefaultBand)
      .addUnless("us", rounded(row.microseconds, 100), 0)
      .addUnless("cublas_us", rounded(row.cublasMicroseconds, 100), 0)
      .text();
}

std::string formatScope(const ModelConstants::value_type& scope) {
  Line line;
  for (size_t term = 0; term < kTermNames.size(); ++term) {
    line.addUnless(kTermNames[term], rounded(scope.second.values[term], 1000), 1);
  }
  return jsonOf(scope.first) + ": " + line.text();
}

std::string formatCard(const DeviceInfo& device) {
  return Line()
      .add("name", device.name)
      .add("sm", device.sm)
      .add("sm_count", device.smCount)
      .add("shared_bytes_per_sm", device.sharedBytesPerSm)
      .add("l2_bytes", device.l2Bytes)
      .add("memory_gb_per_s", std::llround(device.memoryBytesPerSecond / 1e9))
      .text();
}

template <class Items, class Format>
std::string onePerLine(const Items& items, Format format) {
  std::string text;
  for (const auto& item : items) text.append(text.empty() ? "\n    " : ",\n    ") += format(item);
  return text.empty() ? text : text + "\n  ";
}

bool writeDurably(const std::string& path, std::string_view text) {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "wb"), std::fclose);
  return file && std::fwrite(text.data(), 1, text.size(), file.get()) == text.size() &&
         std::fflush(file.get()) == 0 && fsync(fileno(file.get())) == 0;
}

std::string formatRanker(std::span<const float> weights) {
  constexpr size_t kPerLine = 24;
  std::ostringstream text;
  text.imbue(std::locale::classic());
  text << std::fixed << std::setprecision(5);
  for (size_t i = 0; i < weights.size(); ++i) {
    text << (i == 0 ? "\n    " : i % kPerLine == 0 ? ",\n    " : ", ") << weights[i];
  }
  return text.str();
}

}  // namespace

std::string formatTable(const Table& table) {
  std::string text = "{\n  \"format\": " + jsonOf(kTableFormat);
  text += ",\n  \"card\": " + formatCard(table.device);
  text += ",\n  \"toolkit\": " + jsonOf(table.toolkit);
  text += ",\n  \"commands\": [";
  text += onePerLine(table.commands, quote);
  text += "],\n  \"model\": {" + onePerLine(table.constants, formatScope);
  text += "},\n";
  if (!table.ranker.empty()) text += "  \"ranker\": [" + formatRanker(table.ranker) + "\n  ],\n";
  text += "  \"rows\": [";
  text += onePerLine(table.rows, [&table](const TableRow& row) { return formatRow(row, table); });
  return text + "]\n}\n";
}

void saveTable(const Table& table, const std::filesystem::path& path) {
  const std::string text = formatTable(table);
  if (text.size() > kMaxTableBytes) {
    throw std::runtime_error(path.string() + ": not saved, as it would be larger than the " +
                             std::to_string(kMaxTableBytes >> 20) + " MiB that a table may have");
  }
  // Through a symbolic link, replace the file and keep the link.
  const std::string target = std::filesystem::weakly_canonical(path).string();
  const std::string draft = target + ".draft" + std::to_string(getpid());
  if (writeDurably(draft, text) && std::rename(draft.c_str(), target.c_str()) == 0) return;
  const std::string cause = std::strerror(errno);
  unlink(draft.c_str());
  throw std::runtime_error(path.string() + ": cannot be written: " + cause);
}

}  // namespace switchblas
