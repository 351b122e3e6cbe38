// What every multiplying entry point does around its own translation: obey the settings, report
// the outcome, forward what was declined, and let no exception out.
#pragma once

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

// `serve(thread, handle, arguments...)` gives the Outcome.
template <class Signature, class Serve, class Handle, class... Arguments>
cublasStatus_t enter(const RealFunction<Signature>& real, Serve serve, Handle handle,
                     Arguments... arguments) {
  return withoutExceptions([&] {
    ThreadState& thread = thisThread();
    const Settings& settings = thread.board->settings();
    if (settings.verifies) thread.askCublas = [&] { return real(handle, arguments...); };
    Outcome outcome = settings.disabled ? Outcome::declined(kDisabledReason)
                      : handle == nullptr
                          ? Outcome::failed(CUBLAS_STATUS_NOT_INITIALIZED, "the handle is null")
                          : serve(thread, handle, arguments...);
    if (outcome.fate == Fate::forwarded && !(mayForward(settings) && real.exists())) {
      outcome.fate = Fate::refused;
    }
    report(real.name(), outcome, settings);
    if (outcome.fate != Fate::failed) thread.latest = outcome;
    return outcome.fate == Fate::forwarded ? real(handle, arguments...) : outcome.status;
  });
}

}  // namespace switchblas
