// A function of the cuBLAS or cuBLASLt that the program itself would have called.
#pragma once

#include <array>
#include <atomic>
#include <type_traits>

#include "runtime/cublas/loaded_copies.hpp"

namespace switchblas {

template <class Signature>
constexpr bool kTakesHandle = false;
template <class... Rest>
inline constexpr bool kTakesHandle<cublasStatus_t(cublasHandle_t, Rest...)> = true;

// The function in one copy of the library.
template <class Signature>
struct BoundFunction {
  const char* name;
  Signature* address;

  bool exists() const { return address != nullptr; }

  template <class... Arguments>
  auto operator()(Arguments... arguments) const {
    if constexpr (std::is_same_v<decltype(address(arguments...)), cublasStatus_t>) {
      if (!exists()) return CUBLAS_STATUS_NOT_SUPPORTED;
    }
    return address(arguments...);
  }
};

template <class Signature>
class RealFunction {
 public:
  // `standIn` is called where the real function is absent. One that returns no status must have it.
  constexpr explicit RealFunction(const char* name, Signature* standIn = nullptr)
      : name_(name), standIn_(standIn) {}

  BoundFunction<Signature> in(CublasCopy copy) const {
    Found& found = found_[static_cast<size_t>(copy)];
    if (!found.isKnown.load(std::memory_order_acquire)) {
      auto* const function = reinterpret_cast<Signature*>(findRealFunction(name_, copy));
      found.address = function == nullptr && mayStandIn(copy) ? standIn_ : function;
      found.isKnown.store(true, std::memory_order_release);
    }
    return {name_, found.address.load(std::memory_order_relaxed)};
  }

  // In the copy that made `first`, if that argument is a handle; else in that of the caller.
  template <class First>
  BoundFunction<Signature> of(void* returnAddress, First first) const {
    if constexpr (kTakesHandle<Signature>) {
      if (first != nullptr) return in(makerOf(first));
    }
    return in(copyCalledFrom(returnAddress, name_));
  }

  // For our own calls: without a handle, the usual copy gets them.
  template <class First, class... Rest>
  auto operator()(First first, Rest... rest) const {
    if constexpr (kTakesHandle<Signature>) return in(makerOf(first))(first, rest...);
    return in(CublasCopy::usual)(first, rest...);
  }

 private:
  struct Found {
    std::atomic<bool> isKnown = false;
    std::atomic<Signature*> address = nullptr;
  };

  // An older cuBLAS may lack a function and still have made the handle, which we must not touch.
  bool mayStandIn(CublasCopy copy) const {
    return standIn_ != nullptr &&
           (!kTakesHandle<Signature> || findRealFunction("cublasCreate_v2", copy) == nullptr);
  }

  const char* name_;
  Signature* standIn_;
  mutable std::array<Found, kMaxCopies> found_{};
};

// The initialiser of a RealFunction, with the signature that cuBLAS's header gives it.
#define SWITCHBLAS_REAL(function, ...) \
  ::switchblas::RealFunction<decltype(function)>(#function __VA_OPT__(, ) __VA_ARGS__)

}  // namespace switchblas
