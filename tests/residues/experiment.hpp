// One call of the int8_residues method, laid out in a single block of memory so that the host or a
// GPU can run it, and judged against a double-double reference.
#pragma once

#include <complex>
#include <functional>
#include <string>

#include "core/call.hpp"
#include "methods/int8_residues_panels.hpp"
#include "tests/residues/line_data.hpp"

namespace switchblas::test {

struct Setup {
  Problem problem;
  std::complex<double> alpha = 1;
  std::complex<double> beta = 0;
  bool scalarsOnDevice = false;
  int padding = 0;       // of each column, and of each matrix of a batch
  int shift = 0;         // doubles by which the matrices miss an alignment of 16 bytes
  bool sharesA = false;  // all batches have the first
  bool mirrors = false;  // B is A's memory, transposed; needs a layout of NT or TN
  bool hasBias = false;
};

// An f64 problem, real or complex.
Problem problemOf(int parts, int64_t m, int64_t n, int64_t k, Layout layout = Layout::nn);

// Without a survey, so that the guard alone judges each element.
constexpr Problem withoutSurvey(Problem problem) {
  problem.invariance = Invariance::acrossGroups;
  return problem;
}

// All memory of a call after it has run.
struct Aftermath {
  std::vector<double> memory;
  std::vector<char> scratch;  // at least up to the planes; empty if another library ran

  residues::Verdict verdict() const;
};

// Over the parts of the elements that were looked at.
struct Errors {
  double normwise = 0;
  double partsThatCount = 0;  // in that; where a few outweigh all others, it is a matter of luck
  double worst = 0;           // over |A||B|, and in units of 2^-53 as is the next
  double rootMeanSquare = 0;
  int64_t kept = 0;
  int64_t refused = 0;
  std::string failure;  // the first element that breaks its route's bound, or a stray write
};

class Experiment {
 public:
  Experiment(const Setup& setup, Factors factors);

  const Problem& problem() const { return setup_.problem; }
  const residues::Offsets& offsets() const { return offsets_; }

  // The memory before the call, and the call, if that memory is to lie at `base`.
  std::vector<double> memoryAt(const double* base) const;
  Call callAt(const double* base) const;
  int64_t doubles() const { return std::ssize(memory_); }

  Aftermath runOnCpu() const;

  // Looks at about `side` rows by as many columns of each matrix.
  Errors errorsOf(const Aftermath& after, bool mustBeExact = false, int64_t side = 1 << 20) const;

  const double* elementOf(const Aftermath& after, Origin at) const;
  bool isRefused(const Aftermath& after, Origin at) const;

 private:
  struct Stored {
    int64_t first = 0;  // in doubles, as is the next
    int64_t array = 0;
    int64_t ld = 0;
    int64_t stride = 0;
  };

  int64_t reserve(int64_t doubles);
  Stored place(Extent stored, bool isShared);
  int64_t indexOf(const Stored& matrix, Origin at) const;
  void write(const Stored& matrix, const LineData& data, int64_t lines, bool isKMajor);
  bool isWanted(int64_t row, int64_t column) const;
  std::string strayWrite(const Aftermath& after) const;

  Setup setup_;
  Factors factors_;
  int parts_;
  residues::Offsets offsets_;
  std::vector<double> memory_;
  Stored a_, b_, c_;
  int64_t scalars_ = 0;
  int64_t bias_ = 0;
};

// The scratch memory's content before a call.
constexpr char kStaleByte = 0x5b;

}  // namespace switchblas::test
