// Raw timings, from which the cost model is fitted and the selector scored without a GPU. The file
// is a shapes CSV with more columns: the card, cuBLAS's time, and one cell that lists the plans as
// `kernel/split/reduction/band=microseconds`. A plan without a kernel names its method there.
#pragma once

#include <filesystem>
#include <fstream>
#include <span>
#include <string>
#include <vector>

#include "core/kernel_spec.hpp"
#include "heuristics/table.hpp"
#include "tools/harness/shape_file.hpp"

namespace switchblas::tuner {

constexpr size_t kMaxTimingsBytes = size_t{256} << 20;

struct Timing {
  Plan plan;
  double microseconds = 0;
};

struct ShapeTimings {
  harness::Shape shape;
  DeviceInfo device;
  double cublasMicroseconds = 0;  // 0 if cuBLAS refused
  std::vector<Timing> timings;    // at least one; the first is the checked winner
  bool hasWinner = true;          // false if the catalogue has since lost that kernel

  const Timing& fastest() const;
};

// Puts the winner into `table`.
void putWinner(Table& table, const ShapeTimings& measured, std::span<const KernelSpec> specs);

// The lines of a shapes CSV that keeps every field of a Problem.
std::string shapeHeader();
std::string shapeLine(const harness::Shape& shape);

// Appends a line for each shape as it comes.
class TimingsWriter {
 public:
  // Throws if the file cannot be written or holds something else.
  TimingsWriter(const std::filesystem::path& path, std::span<const KernelSpec> specs);
  void append(const ShapeTimings& measured);

 private:
  void write(const std::string& text);

  std::filesystem::path path_;
  std::span<const KernelSpec> specs_;
  std::ofstream file_;
};

struct TimingsRead {
  std::vector<ShapeTimings> shapes;  // the latest for each problem and card
  size_t skippedPlans = 0;           // that are now unknown, illegal or too inaccurate
};

// Throws std::runtime_error with the file, the line and the cause.
TimingsRead readTimings(std::span<const std::string> paths, std::span<const KernelSpec> specs);

}  // namespace switchblas::tuner
