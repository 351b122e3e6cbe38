// The cuBLAS and cuBLASLt that the program itself would have called. Each is found at first use.
#pragma once

#include <cublas_v2.h>

#include <atomic>
#include <type_traits>

namespace switchblas {

// Null if the library is absent, or has no such function.
void* findRealFunction(const char* name);

// Whether a return address lies in cuBLAS, which builds some of its routines on cublasLtMatmul.
bool isInsideCublas(void* address);

template <class Signature>
constexpr bool kTakesHandle = false;
template <class... Rest>
inline constexpr bool kTakesHandle<cublasStatus_t(cublasHandle_t, Rest...)> = true;

template <class Signature>
class RealFunction {
 public:
  // `standIn` is called where the real function is absent. One that returns no status must have it.
  constexpr explicit RealFunction(const char* name, Signature* standIn = nullptr)
      : name_(name), standIn_(standIn) {}

  const char* name() const { return name_; }
  bool exists() const { return address() != nullptr; }

  template <class... Arguments>
  auto operator()(Arguments... arguments) const {
    Signature* const function = address();
    if constexpr (std::is_same_v<decltype(function(arguments...)), cublasStatus_t>) {
      if (function == nullptr) return CUBLAS_STATUS_NOT_SUPPORTED;
    }
    return function(arguments...);
  }

 private:
  // An older cuBLAS may lack a function and still have made the handle, which we must not touch.
  bool mayStandIn() const {
    return standIn_ != nullptr &&
           (!kTakesHandle<Signature> || findRealFunction("cublasCreate_v2") == nullptr);
  }

  Signature* address() const {
    Signature* function = address_.load(std::memory_order_acquire);
    if (function == nullptr) {
      function = reinterpret_cast<Signature*>(findRealFunction(name_));
      if (function == nullptr && mayStandIn()) function = standIn_;
      address_.store(function, std::memory_order_release);
    }
    return function;
  }

  const char* name_;
  Signature* standIn_;
  mutable std::atomic<Signature*> address_ = nullptr;
};

}  // namespace switchblas

// The initialiser of a RealFunction, with the signature that cuBLAS's header gives it.
#define SWITCHBLAS_REAL(function, ...) \
  ::switchblas::RealFunction<decltype(function)>(#function __VA_OPT__(, ) __VA_ARGS__)
