#include "tests/api/duel.hpp"

#include <cmath>

namespace switchblas::test {

using harness::Distribution;

Duel::Duel() {
  REQUIRE(cublasCreate(&handle) == CUBLAS_STATUS_SUCCESS);
  REQUIRE(cublasSetStream(handle, gpu.stream()) == CUBLAS_STATUS_SUCCESS);
}

Duel::~Duel() { cublasDestroy(handle); }

void Duel::prepare(DataType input, DataType output, int64_t count) {
  output_ = output;
  count_ = count;
  a.reserve(count * sizeOf(input));
  b.reserve(count * sizeOf(input));
  c.reserve(count * sizeOf(output));
  fill(gpu, a.data(), input, count, Distribution::smallIntegers, 1);
  fill(gpu, b.data(), input, count, Distribution::smallIntegers, 2);
  resetC();
}

void Duel::resetC() const { fill(gpu, c.data(), output_, count_, oldC, 3); }

std::vector<double> Duel::read(const harness::DeviceBuffer& buffer, DataType type) const {
  const auto as = [&]<class T>(T) {
    const std::vector<T> stored = gpu.download<T>(buffer.data(), count_);
    std::vector<double> values;
    values.reserve(stored.size());
    using Exact = std::conditional_t<sizeof(T) == 2, float, T>;
    for (const T& value : stored) values.push_back(static_cast<Exact>(value));
    return values;
  };
  switch (type) {
    case DataType::f16:
      return as(__half{});
    case DataType::bf16:
      return as(__nv_bfloat16{});
    case DataType::f32:
      return as(float{});
    case DataType::i8:
      return as(int8_t{});
    case DataType::i32:
      return as(int32_t{});
    default:
      return as(double{});
  }
}

std::vector<double> Duel::resultOf(const std::function<cublasStatus_t()>& call) const {
  resetC();
  REQUIRE(call() == CUBLAS_STATUS_SUCCESS);
  return result();
}

int Duel::differences(const std::vector<double>& ours, const std::vector<double>& expected,
                      double tolerance) {
  int count = 0;
  for (size_t i = 0; i < ours.size(); ++i) {
    const double allowed = tolerance * std::max(1.0, std::abs(expected[i]));
    const bool same =
        std::isnan(expected[i]) ? std::isnan(ours[i]) : std::abs(ours[i] - expected[i]) <= allowed;
    if (!same && count++ == 0) {
      UNSCOPED_INFO("element " << i << " is " << ours[i] << ", not " << expected[i]);
    }
  }
  return count;
}

}  // namespace switchblas::test
