#include "tools/doctor/library.hpp"

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <dlfcn.h>
#include <fmt/format.h>
#include <switchblas/switchblas.h>

#include <algorithm>
#include <stdexcept>

#include "tools/harness/gpu.hpp"

#define SWITCHBLAS_LOOK_UP(library, function) lookUp<decltype(function)>(library, #function)

namespace switchblas::doctor {
namespace {

namespace fs = std::filesystem;

constexpr int kM = 384;
constexpr int kN = 256;
constexpr int kK = 320;

// Never closed: its exit handlers and thread-local state outlive any handle.
void* openLibrary(const fs::path& folder) {
  void* const library = dlopen((folder / "libswitchblas.so").c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) throw std::runtime_error(dlerror());
  return library;
}

template <class Function>
Function* lookUp(void* library, const char* name) {
  void* const function = dlsym(library, name);
  if (function == nullptr) throw std::runtime_error(dlerror());
  return reinterpret_cast<Function*>(function);
}

// Small integers, so that every type holds them and their sums exactly.
std::vector<float> entries(int count, int period) {
  std::vector<float> values(count);
  for (int i = 0; i < count; ++i) values[i] = static_cast<float>(i % period % 9 - 4);
  return values;
}

// C = A^T B, through cublasGemmEx.
class SelfTest {
 public:
  explicit SelfTest(void* library) : library_(library) {
    require(SWITCHBLAS_LOOK_UP(library_, switchblasSetFallback)(SWITCHBLAS_FALLBACK_NEVER));
    require(SWITCHBLAS_LOOK_UP(library_, cublasCreate_v2)(&handle_));
    require(SWITCHBLAS_LOOK_UP(library_, cublasSetStream_v2)(handle_, gpu_.stream()));
    for (int i = 0; i < kM * kN; ++i) {
      for (int j = 0; j < kK; ++j) expected_[i] += a_[j + i % kM * kK] * b_[j + i / kM * kK];
    }
  }
  SelfTest(const SelfTest&) = delete;
  SelfTest& operator=(const SelfTest&) = delete;
  ~SelfTest() { SWITCHBLAS_LOOK_UP(library_, cublasDestroy_v2)(handle_); }

  template <class In, class Out>
  Finding run(const char* type, cudaDataType in, cudaDataType out, cublasComputeType_t compute) {
    const harness::DeviceBuffer a = upload<In>(a_);
    const harness::DeviceBuffer b = upload<In>(b_);
    const harness::DeviceBuffer c = upload<Out>(std::vector(expected_.size(), 0.5F));
    const Out one = 1;
    const Out zero = 0;
    const cublasStatus_t status = SWITCHBLAS_LOOK_UP(library_, cublasGemmEx_64)(
        handle_, CUBLAS_OP_T, CUBLAS_OP_N, kM, kN, kK, &one, a.data(), in, kK, b.data(), in, kK,
        &zero, c.data(), out, kM, compute, CUBLAS_GEMM_DEFAULT);
    if (status != CUBLAS_STATUS_NOT_SUPPORTED) require(status);

    switchblasChoice_t choice{.size = sizeof choice};
    require(SWITCHBLAS_LOOK_UP(library_, switchblasGetLastChoice)(&choice));
    if (status == CUBLAS_STATUS_NOT_SUPPORTED) {
      return {"self-test", Status::failure,
              fmt::format("{} was not served: {}", type, choice.source),
              "Build on this machine, without SWITCHBLAS_ONLY_SM and SWITCHBLAS_FAMILIES."};
    }
    if (std::ranges::equal(gpu_.download<Out>(c.data(), std::ssize(expected_)), expected_)) {
      return {"self-test", Status::ok, fmt::format("{} is exact with {}", type, choice.kernel)};
    }
    return {"self-test", Status::failure, fmt::format("{} is wrong with {}", type, choice.kernel),
            "Do not use the library on this machine, and report this output as a bug."};
  }

 private:
  void require(cublasStatus_t status) const {
    if (status == CUBLAS_STATUS_SUCCESS) return;
    throw std::runtime_error(SWITCHBLAS_LOOK_UP(library_, cublasGetStatusString)(status));
  }

  template <class T>
  harness::DeviceBuffer upload(const std::vector<float>& values) const {
    harness::DeviceBuffer buffer(std::ssize(values) * sizeof(T));
    gpu_.upload(buffer.data(), std::vector<T>(values.begin(), values.end()));
    return buffer;
  }

  void* library_;
  harness::Gpu gpu_;
  cublasHandle_t handle_ = nullptr;
  std::vector<float> a_ = entries(kM * kK, 997);
  std::vector<float> b_ = entries(kN * kK, 1009);
  std::vector<float> expected_ = std::vector<float>(size_t{kM} * kN);
};

}  // namespace

Finding checkLibrary(const fs::path& folder) try {
  void* const library = openLibrary(folder);
  if (const fs::path hook = folder / "libswitchblas_dlsym.so"; !fs::exists(hook)) {
    throw std::runtime_error(hook.string() + " is missing");
  }
  return {
      "library", Status::ok,
      fmt::format("{} with {} kernels, in {}", SWITCHBLAS_LOOK_UP(library, switchblasGetVersion)(),
                  SWITCHBLAS_LOOK_UP(library, switchblasGetKernelCount)(), folder.string())};
} catch (const std::runtime_error& error) {
  return {"library", Status::failure, error.what(),
          "Keep lib/ beside bin/ when you copy them, or install switchblas again."};
}

Findings selfTest(const fs::path& folder) try {
  SelfTest test(openLibrary(folder));
  return {test.run<float, float>("f32", CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F),
          test.run<__nv_bfloat16, float>("bf16", CUDA_R_16BF, CUDA_R_32F, CUBLAS_COMPUTE_32F),
          test.run<__half, float>("f16", CUDA_R_16F, CUDA_R_32F, CUBLAS_COMPUTE_32F),
          test.run<double, double>("f64", CUDA_R_64F, CUDA_R_64F, CUBLAS_COMPUTE_64F)};
} catch (const std::runtime_error& error) {
  return {{"self-test", Status::failure, error.what(),
           "See in nvidia-smi whether the GPU is full or held by another process. If it is "
           "free, report this output as a bug."}};
}

}  // namespace switchblas::doctor
