// JSON in, Table out. Everything is checked here, so the selector can trust a table's ranges.
#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "core/names.hpp"
#include "core/problem_fields.hpp"
#include "heuristics/ranker.hpp"
#include "heuristics/table.hpp"

namespace switchblas {
namespace {

using Json = nlohmann::json;

constexpr int64_t kMaxInt = std::numeric_limits<int>::max();
constexpr double kMaxMicroseconds = 1e12;

// The fields of one JSON object, with its place in the file for messages.
class Fields {
 public:
  Fields(const Json& object, std::string place) : object_(object), place_(std::move(place)) {
    if (!object.is_object()) fail("must be an object");
  }

  [[noreturn]] void fail(const std::string& why) const {
    throw std::runtime_error(place_ + ": " + why);
  }

  bool has(std::string_view key) const { return object_.contains(key); }

  const Json& get(std::string_view key, bool (Json::*isRight)() const noexcept, const char* kind) {
    const auto found = object_.find(key);
    if (found == object_.end()) reject(key, "is missing");
    if (!((*found).*isRight)()) reject(key, std::string("must be ") + kind);
    if (std::ranges::count(read_, key) == 0) read_.push_back(key);
    return *found;
  }

  const Json& list(std::string_view key) { return get(key, &Json::is_array, "a list"); }
  const Json& object(std::string_view key) { return get(key, &Json::is_object, "an object"); }
  std::string text(std::string_view key) { return get(key, &Json::is_string, "a string"); }
  std::vector<std::string> texts(std::string_view key) {
    const Json& items = list(key);
    if (!std::ranges::all_of(items, &Json::is_string)) reject(key, "must be a list of strings");
    return items;
  }
  bool flag(std::string_view key) {
    return has(key) && get(key, &Json::is_boolean, "true or false").get<bool>();
  }

  template <class T>
  T number(std::string_view key, T low, T high, std::optional<T> absent = {}) {
    if (absent && !has(key)) return *absent;
    const auto value = std::is_integral_v<T>
                           ? get(key, &Json::is_number_integer, "a whole number").template get<T>()
                           : get(key, &Json::is_number, "a number").template get<T>();
    if (value >= low && value <= high) return value;
    reject(key, fmt::format("must be from {} to {}", low, high));
  }

  int64_t integer(std::string_view key, int64_t low, int64_t high,
                  std::optional<int64_t> absent = {}) {
    return number(key, low, high, absent);
  }

  template <class Enum>
  Enum named(std::string_view key, const auto& parse, std::optional<Enum> absent = {}) {
    if (absent && !has(key)) return *absent;
    const std::string name = text(key);
    const std::optional<Enum> value = parse(name);
    if (!value) reject(key, "cannot be \"" + name + "\"");
    return *value;
  }

  // A misspelt field would otherwise be taken for an absent one.
  void rejectUnread() const {
    if (read_.size() == object_.size()) return;
    for (const auto& field : object_.items()) {
      if (std::ranges::count(read_, field.key()) == 0) reject(field.key(), "is not a known field");
    }
  }

  [[noreturn]] void reject(std::string_view key, const std::string& why) const {
    fail("\"" + std::string(key) + "\" " + why);
  }

 private:
  const Json& object_;
  std::string place_;
  std::vector<std::string_view> read_;
};

int64_t readField(Fields& row, const ProblemField& field) {
  if (field.kind == ProblemField::Kind::flag) return row.flag(field.name) ? 1 : 0;
  if (field.kind == ProblemField::Kind::word) {
    return row.named<int64_t>(field.name,
                              [&field](std::string_view word) { return field.valueOfWord(word); });
  }
  const int64_t value = row.integer(field.name, field.least, field.most);
  if (!field.accepts(value)) row.reject(field.name, "must be a power of two");
  return value;
}

Problem readProblem(Fields& row) {
  Problem problem;
  for (const ProblemField& field : problemFields()) {
    if (field.isRequired || row.has(field.name)) field.set(problem, readField(row, field));
  }
  if (const std::string_view why = whyFieldsClash(problem); !why.empty())
    row.fail(std::string(why));
  return problem;
}

// `kernels` numbers the names as they come.
Plan readPlan(Fields& row, std::map<std::string, int>& kernels, Table& table) {
  Plan plan{.kernel = kByProducts,
            .splitK = static_cast<int>(row.integer("split_k", 1, kMaxInt, 1)),
            .band = static_cast<int>(row.integer("band", 1, kMaxInt, kDefaultBand)),
            .method = row.named<MethodId>("method", parseMethod, MethodId::direct)};
  if (plan.method == MethodId::direct || row.has("kernel")) {
    const auto [kernel, isNew] = kernels.emplace(row.text("kernel"), kernels.size());
    if (isNew) table.kernels.push_back(kernel->first);
    plan.kernel = kernel->second;
  }
  // Such a plan ran all its whole waves unsplit, so the nearest one runs the last wave so too.
  if (row.has("reduction") && equalIgnoringCase(row.text("reduction"), kTailReduction)) {
    plan.splitK = 1;
  } else {
    plan.reduction = row.named<Reduction>("reduction", parseReduction, Reduction::none);
  }
  return plan;
}

void readRows(const Json& rows, const std::string& fileName, Table& table) {
  std::map<std::string, int> kernels;
  for (const Json& object : rows) {
    Fields row(object, fileName + ": row " + std::to_string(table.rows.size() + 1));
    const Problem problem = readProblem(row);
    const Plan plan = readPlan(row, kernels, table);
    const auto time = [&row](std::string_view key) {
      return static_cast<float>(row.number<double>(key, 0, kMaxMicroseconds, 0));
    };
    table.rows.push_back({problem, plan, time("us"), time("cublas_us")});
    row.rejectUnread();
  }
  // Of two rows for one problem, as a merge by hand leaves them, the later one counts.
  std::ranges::reverse(table.rows);
  std::ranges::stable_sort(table.rows, rowOrder, &TableRow::problem);
  table.rows.erase(std::ranges::unique(table.rows, {}, &TableRow::problem).begin(),
                   table.rows.end());
}

DeviceInfo readDevice(Fields card) {
  DeviceInfo device{
      .name = card.text("name"),
      .sm = static_cast<int>(card.integer("sm", 1, 9999)),
      .smCount = static_cast<int>(card.integer("sm_count", 1, 9999)),
      .sharedBytesPerSm = static_cast<int>(card.integer("shared_bytes_per_sm", 1, kMaxInt)),
      .l2Bytes = card.integer("l2_bytes", 1, kMaxSide),
      .memoryBytesPerSecond = card.number<double>("memory_gb_per_s", 1, 1e6) * 1e9};
  card.rejectUnread();
  return device;
}

Factors readFactors(Fields scope) {
  Factors factors;
  for (size_t term = 0; term < kTermNames.size(); ++term) {
    factors.values[term] = scope.number<float>(kTermNames[term], kMinFactor, kMaxFactor, 1);
  }
  scope.rejectUnread();
  return factors;
}

std::vector<float> readWeights(Fields& top, const char* network, size_t mostNetworks) {
  constexpr double kLargestWeight = 1e3;
  const Json& weights = top.list(network);
  const bool areSound = std::ranges::all_of(weights, [](const Json& weight) {
    return weight.is_number() && std::abs(weight.get<double>()) <= kLargestWeight;
  });
  const size_t networks = std::clamp<size_t>(weights.size() / ranker::kWeights, 1, mostNetworks);
  if (!areSound || weights.size() != networks * ranker::kWeights) {
    top.reject(network, "must be " + std::to_string(networks * ranker::kWeights) +
                            " numbers from -1000 to 1000");
  }
  return weights.get<std::vector<float>>();
}

Json parseJson(std::string_view text, const std::string& fileName) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    throw std::runtime_error(fileName + ": is saved as UTF-16; save it as UTF-8");
  }
  try {
    return Json::parse(text);
  } catch (const Json::exception& error) {
    // Past the library's own tag, the message gives the line, the column and the cause.
    constexpr size_t kLongestMessage = 300;
    const std::string message = error.what();
    throw std::runtime_error(
        fileName + ": is not JSON: " + message.substr(message.find(' ') + 1, kLongestMessage));
  }
}

}  // namespace

Table parseTable(std::string_view text, const std::string& fileName) {
  const Json root = parseJson(text, fileName);
  Fields top(root, fileName);
  if (const int64_t format = top.integer("format", 1, kMaxInt); format > kTableFormat) {
    top.reject("format", "is " + std::to_string(format) + ", newer than the format " +
                             std::to_string(kTableFormat) + " that this switchblas reads");
  }
  if (top.has("$schema")) top.text("$schema");
  Table table{.device = readDevice({top.object("card"), fileName + ": card"}),
              .toolkit = top.text("toolkit")};
  table.commands = top.texts("commands");
  if (top.has("build")) table.build = top.text("build");
  if (top.has("dropped")) table.dropped = top.texts("dropped");
  if (top.has("model")) {
    for (const auto& scope : top.object("model").items()) {
      table.constants[scope.key()] =
          readFactors({scope.value(), fileName + ": model \"" + scope.key() + "\""});
    }
  }
  if (top.has("ranker")) table.ranker = readWeights(top, "ranker", 1);
  if (top.has("forecaster")) {
    table.forecaster = readWeights(top, "forecaster", ranker::kForecastNetworks);
  }
  readRows(top.list("rows"), fileName, table);
  top.rejectUnread();
  return table;
}

std::shared_ptr<const Table> loadTable(const std::filesystem::path& path) {
  const std::string name = path.string();
  std::ifstream file(path, std::ios::binary);
  std::string text;
  std::vector<char> block(size_t{64} << 10);
  // Read in blocks, because a pipe or a device has no size to ask for.
  while (file && text.size() <= kMaxTableBytes) {
    file.read(block.data(), std::ssize(block));
    text.append(block.data(), static_cast<size_t>(file.gcount()));
  }
  if (text.size() > kMaxTableBytes) {
    throw std::runtime_error(name + ": is larger than the " + std::to_string(kMaxTableBytes >> 20) +
                             " MiB that a table may have");
  }
  if (!file.eof()) throw std::runtime_error(name + ": cannot be read: " + std::strerror(errno));
  return std::make_shared<const Table>(parseTable(text, name));
}

}  // namespace switchblas
