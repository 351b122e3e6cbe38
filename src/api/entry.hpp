// What every multiplying entry point does around its own translation: obey the settings, report
// the outcome, forward what was declined, and let no exception out.
#pragma once

#include <functional>
#include <new>

#include "runtime/cublas/real_cublas.hpp"
#include "runtime/logging/report.hpp"
#include "runtime/switchboard.hpp"

namespace switchblas {

template <class Body>
cublasStatus_t withoutExceptions(Body body) {
  try {
    return body();
  } catch (const std::bad_alloc&) {
    return CUBLAS_STATUS_ALLOC_FAILED;
  } catch (const std::exception&) {
    return CUBLAS_STATUS_INTERNAL_ERROR;
  }
}

// `serve(thread, handle, arguments...)` gives the Outcome. `leaveWorkspace()` notes that cuBLAS may
// use the call's workspace, which matters wherever another call may be ours.
template <class Signature, class Serve, class Leave, class Handle, class... Arguments>
cublasStatus_t enter(BoundFunction<Signature> real, Serve serve, Leave leaveWorkspace,
                     Handle handle, Arguments... arguments) {
  return withoutExceptions([&] {
    ThreadState& thread = thisThread();
    const Settings& settings = thread.board->settings();
    thread.cublasRefused = false;
    const auto askCublas = [&] { return real(handle, arguments...); };
    thread.askCublas = std::cref(askCublas);
    const auto offer = [&] {
      Outcome outcome = settings.suspensions > 0 ? Outcome::declined(kSuspendedReason)
                                                 : serve(thread, handle, arguments...);
      if (outcome.fate == Fate::forwarded) leaveWorkspace();
      return outcome;
    };
    Outcome outcome = settings.disabled ? Outcome::declined(kDisabledReason)
                      : handle == nullptr
                          ? Outcome::failed(CUBLAS_STATUS_NOT_INITIALIZED, "the handle is null")
                          : offer();
    if (outcome.fate == Fate::forwarded &&
        !((mayForward(settings) || isBeyondGemm(outcome)) && real.exists())) {
      outcome.fate = Fate::refused;
    }
    // We cover calls that cuBLAS does not. Left to it, they would fail at some sizes only.
    std::optional<cublasStatus_t> ofCublas;
    if (outcome.fate == Fate::forwarded && outcome.isForSpeed) {
      ofCublas = outcome.ofCublas ? *outcome.ofCublas : askCublas();
      if (ofCublas == CUBLAS_STATUS_NOT_SUPPORTED || ofCublas == CUBLAS_STATUS_INVALID_VALUE) {
        thread.cublasRefused = true;
        outcome = offer();
      }
    }
    report(real.name, outcome, settings);
    if (outcome.fate != Fate::failed) thread.latest = outcome;
    if (outcome.fate != Fate::forwarded) return outcome.status;
    return ofCublas ? *ofCublas : askCublas();
  });
}

}  // namespace switchblas
