// Options that several subcommands share. Their targets must live until the command has run.
#pragma once

#include <string>
#include <vector>

#include "core/device_info.hpp"
#include "tools/cli/commands.hpp"
#include "tools/harness/shape_cells.hpp"

namespace switchblas::cli {

// `--type bf16 --layout TN M N K [--batch B] [--output f32] [--native | --fast-sums]`, as the user
// wrote it.
struct ProblemOptions {
  std::vector<std::string> sizes;
  std::string type;  // empty: f32
  std::string layout;
  std::string batch;
  std::string output;
  bool native = false;
  bool fastSums = false;
  bool readsC = false;
  std::string epilogue;
  std::string operation;  // empty: gemm
  std::string triangle;
  std::string side;
  bool unitDiagonal = false;
  harness::Order order = harness::Order::columnMajor;
};

// A line on stderr, which replaces any line of progress.
void note(const std::string& message);

void addProblemOptions(CLI::App& command, ProblemOptions& options);

CLI::Option* addRowMajorFlag(CLI::App& command, harness::Order& order);

CLI::Option* addEpilogueOption(CLI::App& command, ProblemOptions& options);

// Of three sizes, or the two that an operation leaves free, with tight leading dimensions.
// Throws std::runtime_error, naming what is wrong.
harness::Shape shapeOf(const ProblemOptions& options);

void addDeviceOption(CLI::App& command, std::string& name);

// The described device called `name`, or this machine's GPU if `name` is empty. Throws
// std::runtime_error, with the known names, if there is no such device.
DeviceInfo deviceOf(const std::string& name);

// Throws std::runtime_error unless `path` could name a file in a folder that exists.
void checkFolderOf(const std::string& path);

void addJsonFlag(CLI::App& command, bool& json);

}  // namespace switchblas::cli
