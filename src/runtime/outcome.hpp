// What became of a call. It travels back to the entry point, which reports it and, if it was
// declined, hands the call to cuBLAS.
#pragma once

#include <cublas_v2.h>

#include <optional>

#include "heuristics/selector.hpp"
#include "runtime/least_driver.hpp"

namespace switchblas {

enum class Fate : uint8_t {
  served,
  forwarded,
  refused,  // declined, where forwarding is forbidden or impossible
  failed,   // a bad argument, or an error from CUDA
};
constexpr size_t kFateCount = 4;

// What SWITCHBLAS_VERIFY made of a served call.
enum class Verdict : uint8_t { notAsked, agreed, differed, unchecked };
constexpr size_t kVerdictCount = 4;

struct Outcome {
  Fate fate = Fate::served;
  cublasStatus_t status = CUBLAS_STATUS_SUCCESS;  // returned unless the call is forwarded
  const char* reason = nullptr;                   // why no kernel ran
  double flops = 0;
  std::optional<Problem> problem;
  std::optional<Choice> choice;  // as it is shown, so with a kernel
  int64_t scratchBytes = 0;
  Verdict verdict = Verdict::notAsked;
  bool isForSpeed = false;                 // declined, although a plan covers it
  std::optional<cublasStatus_t> ofCublas;  // if cuBLAS has had the call already

  // Filled in only for the census.
  struct Place {
    int ordinal = -1;
    bool isCaptured = false;
    bool staysHere = false;
  } place;

  static Outcome served(const Problem& problem, const Choice& choice, int64_t scratchBytes = 0) {
    return {.flops = flopsOf(problem),
            .problem = problem,
            .choice = choice,
            .scratchBytes = scratchBytes};
  }
  static Outcome nothingToDo() { return {.reason = "nothing to do"}; }
  static Outcome failed(cublasStatus_t status, const char* reason) {
    return {.fate = Fate::failed, .status = status, .reason = reason};
  }
  static Outcome invalid(const char* reason) { return failed(CUBLAS_STATUS_INVALID_VALUE, reason); }

  static Outcome declined(const char* reason, double flops = 0) {
    return {Fate::forwarded, CUBLAS_STATUS_NOT_SUPPORTED, reason, flops};
  }
  static Outcome declined(const char* reason, const Problem& problem) {
    return {Fate::forwarded, CUBLAS_STATUS_NOT_SUPPORTED, reason, flopsOf(problem), problem};
  }
};

inline bool isByUserTable(const Outcome& outcome) {
  return outcome.choice && outcome.choice->source == Source::userTable;
}

// The settings that forbid forwarding, or warn of it, are about GEMM. A program that has them set
// may still call SYRK and TRSM.
inline bool isBeyondGemm(const Outcome& outcome) {
  return outcome.problem && !isGemm(outcome.problem->operation);
}

constexpr const char* kNoGpuReason = "no GPU with a CUDA " SWITCHBLAS_LEAST_CUDA_IN_SHORT " driver";
constexpr const char* kDisabledReason = "SWITCHBLAS_DISABLE is set";
constexpr const char* kSuspendedReason = "the program has turned switchblas off";

}  // namespace switchblas
