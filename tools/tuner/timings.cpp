#include "tools/tuner/timings.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <iomanip>
#include <sstream>
#include <unordered_map>
#include <utility>

#include "core/legality.hpp"
#include "heuristics/accuracy_rules.hpp"
#include "tools/harness/csv.hpp"

namespace switchblas::tuner {
namespace {

std::string timingsHeader() {
  return shapeHeader() +
         ",card,sm,sm_count,shared_bytes_per_sm,l2_bytes,memory_gb_per_s,cublas_us,timings";
}

// Cuts `text` at the first `separator` and returns what came before.
std::string_view takeUntil(std::string_view& text, char separator) {
  const std::string_view head = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), head.size() + 1));
  return head;
}

template <class T>
T numberOf(std::string_view text, std::string_view name, T low, T high) {
  T value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error == std::errc{} && end == text.end() && value >= low && value <= high) return value;
  std::ostringstream why;
  why << name << " is '" << harness::printable(text) << "'; expected a plain number from " << low
      << " to " << high;
  throw std::runtime_error(why.str());
}

std::string readText(const std::string& path) {
  std::error_code error;
  const uintmax_t bytes = std::filesystem::file_size(path, error);
  std::ifstream file(path, std::ios::binary);
  if (error || !file) {
    throw std::runtime_error(
        path + ": cannot be read: " + (error ? error.message() : std::strerror(errno)));
  }
  if (bytes > kMaxTimingsBytes) {
    throw std::runtime_error(path + ": is larger than the " +
                             std::to_string(kMaxTimingsBytes >> 20) +
                             " MiB that a timings file may have");
  }
  return harness::normalizeText(std::string(std::istreambuf_iterator(file), {}));
}

class Reader {
 public:
  explicit Reader(std::span<const KernelSpec> specs) : specs_(specs) {
    for (const KernelSpec& spec : specs)
      kernels_[spec.name] = static_cast<int>(&spec - specs.data());
  }

  void read(const std::string& path) {
    const std::string text = readText(path);
    columns_.clear();
    int lineNumber = 1;
    for (std::string_view rest = text; !rest.empty(); ++lineNumber) {
      try {
        readLine(takeUntil(rest, '\n'));
      } catch (const std::runtime_error& error) {
        throw std::runtime_error(path + ":" + std::to_string(lineNumber) + ": " + error.what());
      }
    }
    if (columns_.empty()) {
      throw std::runtime_error(path +
                               ": has no header with a timings column; it should be a file "
                               "written by `switchblas tune --timings`");
    }
  }

  TimingsRead result;

 private:
  // Joined files have several headers, and a spreadsheet may have changed the separator.
  bool readHeader(std::string_view line) {
    for (const char separator : {',', ';', '\t'}) {
      if (line.find(separator) == std::string_view::npos) continue;
      std::vector<std::string> names = cellsOf(line, separator);
      for (std::string& name : names) {
        for (char& letter : name)
          letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
      }
      if (std::ranges::count(names, "timings") == 0) continue;
      columns_ = std::move(names);
      separator_ = separator;
      return true;
    }
    return false;
  }

  static std::vector<std::string> cellsOf(std::string_view line, char separator) {
    return harness::takeCsvRow(line, separator);
  }

  void readLine(std::string_view line) {
    if (line.starts_with('#') || readHeader(line) || columns_.empty()) return;
    const std::vector<std::string> row = cellsOf(line, separator_);
    if (std::ranges::all_of(row, &std::string::empty)) return;
    harness::ShapeCells cells;
    for (size_t column = 0; column < std::min(row.size(), columns_.size()); ++column) {
      cells[columns_[column]] = row[column];
    }
    if (cells["timings"].empty()) throw std::runtime_error("the row has no timings");
    const auto number = [&cells]<class T>(const char* column, T low, T high) {
      return numberOf(cells[column], column, low, high);
    };
    ShapeTimings measured{
        .shape = {harness::printable(cells["suite"]), harness::parseProblem(cells)},
        .device = {.name = cells["card"],
                   .sm = number("sm", 1, 9999),
                   .smCount = number("sm_count", 1, 9999),
                   .sharedBytesPerSm = number("shared_bytes_per_sm", 1, 1 << 30),
                   .l2Bytes = number("l2_bytes", int64_t{1}, int64_t{1} << 40),
                   .memoryBytesPerSecond = number("memory_gb_per_s", 1.0, 1e6) * 1e9},
        .cublasMicroseconds = number("cublas_us", 0.0, kLongest)};
    for (std::string_view plans = cells["timings"]; !plans.empty();) {
      if (const std::string_view plan = takeUntil(plans, ' '); !plan.empty())
        readPlan(plan, measured);
    }
    if (measured.timings.empty()) return;
    const auto [place, isNew] = places_.emplace(
        std::pair(measured.device.name, measured.shape.problem), result.shapes.size());
    (isNew ? result.shapes.emplace_back() : result.shapes[place->second]) = std::move(measured);
  }

  void readPlan(std::string_view text, ShapeTimings& measured) {
    constexpr int kMaxInt = std::numeric_limits<int>::max();
    // Every time is written with two decimals, so a row that was cut short shows.
    if (text.size() < 3 || text[text.size() - 3] != '.') {
      throw std::runtime_error("the timing '" + harness::printable(text.substr(0, 100)) +
                               "' is cut short or has lost its decimal point");
    }
    const auto kernel = kernels_.find(takeUntil(text, '/'));
    Plan plan{.splitK = numberOf(takeUntil(text, '/'), "a plan's split", 1, kMaxInt)};
    const std::string_view way = takeUntil(text, '/');
    const std::optional<Reduction> reduction = parseReduction(way);
    if (!reduction && way != kTailReduction) {
      throw std::runtime_error("a plan's reduction is not none, cluster or two_pass");
    }
    plan.band = numberOf(takeUntil(text, '='), "a plan's band", 1, kMaxInt);
    const double microseconds = numberOf(text, "a plan's time", 0.01, kLongest);
    if (kernel != kernels_.end() && reduction) {
      plan.kernel = kernel->second;
      plan.reduction = *reduction;
      const KernelSpec& spec = specs_[static_cast<size_t>(plan.kernel)];
      const Problem& problem = measured.shape.problem;
      if (supports(spec, plan, problem, measured.device) && isAccurateEnough(spec, plan, problem)) {
        measured.timings.push_back({plan, microseconds});
        return;
      }
    }
    ++result.skippedPlans;
    if (measured.timings.empty()) measured.hasWinner = false;
  }

  static constexpr double kLongest = 1e12;

  std::span<const KernelSpec> specs_;
  std::unordered_map<std::string_view, int> kernels_;
  std::map<std::pair<std::string, Problem>, size_t> places_;
  std::vector<std::string> columns_;
  char separator_ = ',';
};

}  // namespace

const Timing& ShapeTimings::fastest() const {
  return *std::ranges::min_element(timings, {}, &Timing::microseconds);
}

void putWinner(Table& table, const ShapeTimings& measured, std::span<const KernelSpec> specs) {
  const Timing& winner = measured.timings.front();
  table.put({measured.shape.problem, winner.plan, static_cast<float>(winner.microseconds),
             static_cast<float>(measured.cublasMicroseconds)},
            specs[static_cast<size_t>(winner.plan.kernel)].name);
}

std::string shapeHeader() {
  return "suite,type,layout,m,n,k,batch,output,precision,align_a,align_b,align_c,pointer_arrays,"
         "scratch_limit";
}

std::string shapeLine(const harness::Shape& shape) {
  const Problem& p = shape.problem;
  std::ostringstream line;
  line << harness::csvCell(harness::printable(shape.suite)) << ',' << shapeTypeOf(p) << ','
       << nameOf(p.layout) << ',' << p.m << ',' << p.n << ',' << p.k << ',' << p.batch << ','
       << nameOf(p.output) << ',' << nameOf(p.precision) << ',' << +p.alignA << ',' << +p.alignB
       << ',' << +p.alignC << ',' << +p.pointerArrays << ',' << p.scratchLimit;
  return line.str();
}

TimingsWriter::TimingsWriter(const std::filesystem::path& path, std::span<const KernelSpec> specs)
    : path_(path), specs_(specs) {
  const std::string old = std::filesystem::is_regular_file(path) ? readText(path) : "";
  if (!old.empty() && !old.starts_with(timingsHeader() + "\n")) {
    throw std::runtime_error(path.string() +
                             ": does not start with the header of a timings file, "
                             "so nothing is appended to it");
  }
  file_.open(path, std::ios::app);
  write(old.empty() ? timingsHeader() + "\n" : old.ends_with('\n') ? "" : "\n");
}

void TimingsWriter::append(const ShapeTimings& measured) {
  const DeviceInfo& device = measured.device;
  std::ostringstream line;
  line << std::fixed << std::setprecision(2) << shapeLine(measured.shape) << ','
       << harness::csvCell(device.name) << ',' << device.sm << ',' << device.smCount << ','
       << device.sharedBytesPerSm << ',' << device.l2Bytes << ','
       << std::max(1LL, std::llround(device.memoryBytesPerSecond / 1e9)) << ','
       << measured.cublasMicroseconds;
  char separator = ',';
  for (const auto& [plan, microseconds] : measured.timings) {
    line << std::exchange(separator, ' ') << specs_[static_cast<size_t>(plan.kernel)].name << '/'
         << plan.splitK << '/' << nameOf(plan.reduction) << '/' << plan.band << '=' << microseconds;
  }
  write(line.str() + "\n");
}

void TimingsWriter::write(const std::string& text) {
  if (file_ << text << std::flush) return;
  throw std::runtime_error(path_.string() + ": cannot be written: " + std::strerror(errno));
}

TimingsRead readTimings(std::span<const std::string> paths, std::span<const KernelSpec> specs) {
  Reader reader(specs);
  for (const std::string& path : paths) reader.read(path);
  return std::move(reader.result);
}

}  // namespace switchblas::tuner
