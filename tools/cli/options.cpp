#include "tools/cli/options.hpp"

#include <unistd.h>

#include <CLI/CLI.hpp>
#include <filesystem>

#include "core/names.hpp"
#include "tools/cli/progress_bar.hpp"
#include "tools/harness/gpu.hpp"

namespace switchblas::cli {
namespace {

std::string knownDevices() {
  std::string names;
  for (const std::string& name : describedDeviceNames())
    names += (names.empty() ? "" : ", ") + name;
  return names;
}

}  // namespace

void note(const std::string& message) {
  std::cerr << (isatty(STDERR_FILENO) != 0 ? kEraseLine : "") << "switchblas: " << message << '\n';
}

void addProblemOptions(CLI::App& command, ProblemOptions& options) {
  command.add_option(
      "sizes", options.sizes,
      "M N K, as cuBLAS takes them (column-major); or a shape file, a recording or a log");
  addRowMajorFlag(command, options.order);
  command.add_option(
      "--type", options.type,
      "f32 (the default), tf32, f16, bf16, f64, c32, c64, i8, fp8, fp8_blk, fp8_vec or fp8_out");
  command.add_option("--layout", options.layout,
                     "transa, transb: NN (the default), NT, TN (always for fp8) or TT");
  command.add_option("--batch", options.batch, "Number of strided matrices")->type_name("INT");
  command.add_option("--output", options.output,
                     "f32, for f32 results from f16, bf16, i8 or fp8; f16 from fp8");
  command.add_flag("--native", options.native, "Keep to CUDA cores");
  command.add_flag("--fast-sums", options.fastSums, "Allow FP8 fast accumulation")
      ->excludes("--native");
  command.add_option("--operation", options.operation,
                     "gram, lower_tiles, syrk or herk, which also take N K; trsm, which takes M N");
  command.add_option("--triangle", options.triangle, "lower (the default) or upper");
  command.add_option("--side", options.side, "Of trsm's triangle: left (the default) or right");
  command.add_flag("--unit-diagonal", options.unitDiagonal, "trsm's diagonal counts as ones");
}

CLI::Option* addRowMajorFlag(CLI::App& command, harness::Order& order) {
  return command.add_flag_callback(
      "--row-major", [&order] { order = harness::Order::rowMajor; },
      "Sizes and layouts are those of (M, K) @ (K, N) in PyTorch or NumPy");
}

CLI::Option* addEpilogueOption(CLI::App& command, ProblemOptions& options) {
  return command.add_option("--epilogue", options.epilogue,
                            "relu, gelu, bias, bias_relu or bias_gelu");
}

harness::Shape shapeOf(const ProblemOptions& options) {
  std::vector<std::string> sizes = options.sizes;
  if (sizes.size() == 2) {
    const bool isTrsm = equalIgnoringCase(options.operation, "trsm");
    sizes.insert(isTrsm ? sizes.end() : sizes.begin(), isTrsm ? "" : options.sizes.front());
  }
  harness::ShapeCells cells{{"m", sizes.at(0)},
                            {"n", sizes.at(1)},
                            {"k", sizes.at(2)},
                            {"type", options.type.empty() ? "f32" : options.type},
                            {"batch", options.batch},
                            {"output", options.output},
                            {"operation", options.operation},
                            {"triangle", options.triangle},
                            {"side", options.side},
                            {"unit_diagonal", options.unitDiagonal ? "1" : "0"}};
  if (!options.layout.empty()) cells["layout"] = options.layout;
  if (options.native) cells["precision"] = nameOf(Precision::native);
  if (options.fastSums) cells["precision"] = nameOf(Precision::fastSums);
  cells["reads_c"] = options.readsC ? "1" : "0";
  cells["epilogue"] = options.epilogue;
  cells["suite"] = "shape";
  return harness::parseShape(std::move(cells), options.order);
}

void addDeviceOption(CLI::App& command, std::string& name) {
  command.add_option("--device", name, "Instead of this machine's GPU: " + knownDevices());
}

DeviceInfo deviceOf(const std::string& name) {
  if (name.empty()) {
    if (harness::hasGpu()) return harness::currentDevice();
    throw std::runtime_error("no GPU found; name one with --device: " + knownDevices());
  }
  if (std::optional<DeviceInfo> device = describedDevice(name)) return *std::move(device);
  throw std::runtime_error("unknown device '" + name + "'; expected one of " + knownDevices());
}

void checkFolderOf(const std::string& path) {
  const std::filesystem::path absolute = std::filesystem::absolute(path);
  if (!is_directory(absolute.parent_path())) {
    throw std::runtime_error("the folder of " + path + " does not exist");
  }
  if (is_directory(absolute)) throw std::runtime_error(path + " is a folder, not a file");
}

void addJsonFlag(CLI::App& command, bool& json) {
  command.add_flag("--json", json, "Print JSON instead of a table");
}

}  // namespace switchblas::cli
