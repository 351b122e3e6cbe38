// The results of `switchblas bench` as plain text and numbers. Every report is made from these,
// whether they were just measured or read from a file, so none needs a GPU or a list of types.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "tools/harness/shape.hpp"

namespace switchblas::report {

// Where and how the rows were measured. What is not known is empty or 0.
struct Run {
  std::string device;
  std::string timing;  // "graph" or "eager"
  int64_t rounds = 0;
  double peakGigabytesPerSecond = 0;
  bool betweenKernels = false;
  bool warm = false;
  int64_t heldSms = 0;
  bool forwarding = false;
  std::string data;  // its kind; empty if uniform

  bool operator==(const Run&) const = default;
};

struct Row {
  std::string suite;
  std::string type;
  std::string layout;
  int64_t m = 0;
  int64_t n = 0;
  int64_t leastN = 0;  // if positive, the batch is of groups whose n lies between this and `n`
  int64_t k = 0;
  int64_t batch = 1;
  std::string output;
  std::string precision;
  bool readsC = false;
  std::string epilogue;
  std::string scaling;
  std::string operation = "gemm";
  std::string triangle;  // empty where the operation has none
  std::string side;      // likewise
  bool unitDiagonal = false;
  double cublasMicroseconds = 0;
  double microseconds = 0;  // 0 if the row could not be timed
  double teraflops = 0;
  double flopsPerByte = 0;  // 0 if not known
  double cublasError = 0;
  double error = 0;
  std::string kernel;
  int64_t splitK = 0;
  std::string reduction;
  std::string source;
  std::string fault;  // empty if the row was served and is right

  bool isTimed() const { return microseconds > 0; }
  double speedup() const { return isTimed() ? cublasMicroseconds / microseconds : 0; }
  bool isForwarded() const { return kernel == "forwarded"; }
  bool wins() const { return fault.empty() && !isForwarded() && speedup() >= 1; }
  bool loses() const { return fault.empty() && !isForwarded() && speedup() < 1; }
};

struct Results {
  Run run;
  std::vector<Row> rows;
};

// If each input is read once and the result is written once.
double flopsPerByteOf(const harness::Shape& shape);

// Such as "between other kernels, warm, 16 SMs held, own kernels".
std::string conditionsOf(const Run& run);

// n as a shape file has it: "512", or "1..512" for groups.
std::string columnsOf(const Row& row);

// Such as "TN 4096x16x4096", with " x8" for a batch, " +C" for a beta and " +bias" for an epilogue.
// Another operation than GEMM is named, as in "NN 64x8x64 trsm left lower".
std::string shapeOf(const Row& row);

// With any split, such as "some_kernel cluster/4".
std::string planOf(const Row& row);

using Rows = std::vector<const Row*>;

Rows rowsOf(std::span<const Row> rows);
Rows rowsWhere(const Rows& rows, const std::function<bool(const Row&)>& isWanted);
std::map<std::string, Rows> groupBy(const Rows& rows, std::string Row::*field);

constexpr double kKeepingUp = 0.9;
constexpr double kLevel = 0.95;

struct Score {
  int rows = 0;
  int faults = 0;
  double speedup = 0;  // geometric mean over the rows that were timed; 0 if none was
  double worstSpeedup = 0;
  double shareKeepingUp = 0;  // of all rows, those at kKeepingUp or better
  double shareLevel = 0;
  int forwarded = 0;
};

Score scoreOf(const Rows& rows);

// The rows of one suite and type; "all" stands for every suite, or every type.
struct Group {
  std::string suite;
  std::string type;
  Score score;
};

// Ends with the group of all rows. Leaves out totals that would repeat another group.
std::vector<Group> summarize(std::span<const Row> rows);

}  // namespace switchblas::report
