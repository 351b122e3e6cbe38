// Gives our entry points and the real cuBLAS's the same call, and compares all that they leave in
// C, padding included. Inputs are small integers, so both answers are exact.
#pragma once

#include <dlfcn.h>

#include <vector>

#include "api/parameters.hpp"
#include "runtime/cublas/real_cublas.hpp"
#include "tests/api/observe.hpp"
#include "tools/harness/fill.hpp"

namespace switchblas::test {

constexpr auto kN = CUBLAS_OP_N;
constexpr auto kT = CUBLAS_OP_T;

class Duel : OwnKernelsOnly {
 public:
  Duel();
  ~Duel();

  // Makes A, B and C, of `count` elements each.
  void prepare(DataType input, DataType output, int64_t count = 1 << 15);
  void resetC() const;
  std::vector<double> read(const harness::DeviceBuffer& buffer, DataType type) const;
  std::vector<double> result() const { return read(c, output_); }

  // What `call` leaves in a fresh C.
  std::vector<double> resultOf(const std::function<cublasStatus_t()>& call) const;

  // A pointer array on the device, to `count` matrices that start `stride` elements apart.
  template <class T>
  T* const* pointersTo(T* first, int64_t stride, int count) {
    std::vector<T*> pointers;
    for (int i = count - 1; i >= 0; --i) pointers.push_back(first + i * stride);
    return onDevice(pointers);
  }

  template <class T>
  T* onDevice(const std::vector<T>& values) {
    T* const copy = extras_.emplace_back(values.size() * sizeof(T)).template data<T>();
    gpu.upload(copy, values);
    return copy;
  }

  template <class... Types, class... Arguments>
  void compare(const std::string& name, std::tuple<cublasHandle_t, Types...>*,
               Arguments... arguments) {
    CAPTURE(name);
    const auto through = [&](void* function) {
      REQUIRE(function != nullptr);
      return resultOf([&] {
        return reinterpret_cast<cublasStatus_t (*)(cublasHandle_t, Types...)>(function)(
            handle, arguments...);
      });
    };
    const uint64_t served = statisticsNow().served;
    const std::vector<double> ours = through(dlsym(RTLD_DEFAULT, name.c_str()));
    INFO(lastChoice().kernel);
    CHECK(differences(ours, through(findRealFunction(name.c_str()))) == 0);
    CHECK(statisticsNow().served == served + 1);
  }

  // NaN equals NaN here. `tolerance` is relative above 1, and absolute below.
  static int differences(const std::vector<double>& ours, const std::vector<double>& expected,
                         double tolerance = 0);

  harness::Gpu gpu;
  cublasHandle_t handle = nullptr;
  harness::DeviceBuffer a, b, c;
  harness::Distribution oldC = harness::Distribution::smallIntegers;

 private:
  DataType output_ = DataType::f32;
  int64_t count_ = 0;
  std::vector<harness::DeviceBuffer> extras_;
};

}  // namespace switchblas::test

// Compares an entry point and its _64 twin. The arguments are those after the handle.
#define DUEL(duel, name, ...)                                                          \
  do {                                                                                 \
    using Twin = ::switchblas::Parameters<decltype(name##_64)>;                        \
    (duel).compare(#name, static_cast<Twin::Narrow*>(nullptr), __VA_ARGS__);           \
    (duel).compare(#name "_64", static_cast<Twin::AsDeclared*>(nullptr), __VA_ARGS__); \
  } while (false)
