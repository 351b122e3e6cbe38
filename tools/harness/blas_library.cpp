#include "tools/harness/blas_library.hpp"

#include <cublas_v2.h>
#include <dlfcn.h>
#include <switchblas/switchblas.h>

#include <algorithm>
#include <climits>
#include <filesystem>

#include "tools/harness/library_call.hpp"
#include "tools/harness/library_folder.hpp"
#include "tools/harness/lt_contender.hpp"
#include "tools/harness/triangular_call.hpp"

namespace switchblas::harness {
namespace {

constexpr int64_t kWorkspaceBytes = int64_t{32} << 20;

// Libraries are never closed: their exit handlers and thread-local state outlive any handle.
void* openFirstOf(const std::vector<std::string>& paths) {
  for (const std::string& path : paths) {
    if (void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL)) return library;
  }
  throw std::runtime_error("cannot load " + paths.front() + ": " + dlerror());
}

std::vector<std::string> placesOfCublas() {
  // In a wheel, pip's copies lie beside us.
  const std::filesystem::path ofPip = libraryFolder().parent_path().parent_path() / "nvidia";
  std::vector<std::string> places;
  for (const std::string name : {"libcublas.so.13", "libcublas.so.12"}) {
    places.insert(places.end(),
                  {name, ofPip / "cu13/lib" / name, ofPip / "cublas/lib" / name,
                   SWITCHBLAS_TOOLKIT_LIBRARIES "/" + name, "/usr/local/cuda/lib64/" + name});
  }
  return places;
}

void* openSwitchblas() { return openFirstOf({libraryFolder() / "libswitchblas.so"}); }

const char* entryPointOf(const Problem& problem) {
  if (problem.pointerArrays) return "cublasGemmBatchedEx";
  return problem.batch > 1 ? "cublasGemmStridedBatchedEx" : "cublasGemmEx";
}

// `Size` is int, or int64_t for the entry points that end in _64.
template <class Size>
cublasStatus_t gemm(void* entry, cublasHandle_t handle, const Problem& p, const Operands& o) {
  const bool isComplex = p.form == Form::complex;
  const HostScalar alpha = hostScalar(o.alpha, p.output);
  const HostScalar beta = hostScalar(o.beta, p.output);
  const cudaDataType_t complex = p.input == DataType::f32 ? CUDA_C_32F : CUDA_C_64F;
  const cudaDataType_t in = isComplex ? complex : cudaTypeOf(p.input);
  const cudaDataType_t out = isComplex ? complex : cudaTypeOf(p.output);
  const auto transa = conjugatesA(p.conjugated) ? CUBLAS_OP_C : operationOf(transposesA(p.layout));
  const auto transb = conjugatesB(p.conjugated) ? CUBLAS_OP_C : operationOf(transposesB(p.layout));
  const auto size = [](int64_t value) { return static_cast<Size>(value); };
  const auto callWith = [&](auto... middle) {
    return call(entry, handle, transa, transb, size(p.m), size(p.n), size(p.k), &alpha, middle...,
                computeTypeOf(p), CUBLAS_GEMM_DEFAULT);
  };
  if (p.pointerArrays) {
    return callWith(o.a.data, in, size(o.a.ld), o.b.data, in, size(o.b.ld), &beta, o.d.data, out,
                    size(o.d.ld), size(p.batch));
  }
  if (p.batch > 1) {
    return callWith(o.a.data, in, size(o.a.ld), o.a.batchStride, o.b.data, in, size(o.b.ld),
                    o.b.batchStride, &beta, o.d.data, out, size(o.d.ld), o.d.batchStride,
                    size(p.batch));
  }
  return callWith(o.a.data, in, size(o.a.ld), o.b.data, in, size(o.b.ld), &beta, o.d.data, out,
                  size(o.d.ld));
}

// Takes alpha = 1.
Contender groupedContender(void* library, cublasHandle_t handle, const Problem& p, Spread spread) {
  constexpr const char* kName = "cublasGemmGroupedBatchedEx_64";
  std::vector<int64_t> n(static_cast<size_t>(p.batch));
  for (int64_t group = 0; group < p.batch; ++group) n[group] = spread.columnsOf(group);
  return [=, entry = symbolOf(library, kName)](const Operands& o) {
    const auto callWith = [&](auto one) {
      const auto all = [&p](auto value) {
        return std::vector(static_cast<size_t>(p.batch), value);
      };
      const cudaDataType_t in = cudaTypeOf(p.input);
      return call(entry, handle, all(operationOf(transposesA(p.layout))).data(),
                  all(operationOf(transposesB(p.layout))).data(), all(p.m).data(), n.data(),
                  all(p.k).data(), all(one).data(), o.a.data, in, all(o.a.ld).data(), o.b.data, in,
                  all(o.b.ld).data(), all(static_cast<decltype(one)>(o.beta.value)).data(),
                  o.d.data, cudaTypeOf(p.output), all(o.d.ld).data(), p.batch,
                  all(int64_t{1}).data(), computeTypeOf(p));
    };
    require(p.output == DataType::f64 ? callWith(1.0) : callWith(1.0F), kName);
  };
}

// The handle is a real one, so `cublas` sets its mode for either library.
Contender triangularContender(void* library, void* cublas, cublasHandle_t handle, const Problem& p,
                              bool wide) {
  const std::string name = triangularRoutineOf(p, true) + (wide ? "_64" : "");
  const TriangularEntry entry{symbolOf(library, name), wide};
  return [=, setMode = symbolOf(cublas, "cublasSetMathMode")](const Operands& o) {
    const HostScalar alpha = hostScalar(o.alpha, p.output);
    const HostScalar beta = hostScalar(o.beta, p.output);
    require(call(setMode, handle, mathModeOf(p.precision)), "cublasSetMathMode");
    const cublasStatus_t status = callTriangular(entry, handle, p, o, &alpha, &beta);
    call(setMode, handle, CUBLAS_DEFAULT_MATH);
    require(status, name.c_str());
  };
}

}  // namespace

// cuBLAS imports cublasLtMatmul. It cannot see a switchblas that is opened here, and one that is
// linked or preloaded hands cuBLAS's own calls straight on.
void* loadCublas(const std::string& preferred) {
  static void* const library = [&preferred] {
    std::vector<std::string> places = placesOfCublas();
    if (!preferred.empty()) places.insert(places.begin(), preferred);
    return openFirstOf(places);
  }();
  return library;
}

struct BlasLibrary::State {
  void* cublas = loadCublas();
  void* library = nullptr;
  DeviceBuffer workspace{kWorkspaceBytes};
  cublasHandle_t handle = nullptr;
  cudaStream_t stream = nullptr;
};

// cuBLAS is opened first in either case, so that switchblas's handles are real ones too.
BlasLibrary::BlasLibrary(const Gpu& gpu, Kind kind) : state_(std::make_unique<State>()) {
  State& state = *state_;
  state.stream = gpu.stream();
  state.library = kind == Kind::cublas ? state.cublas : openSwitchblas();
  const auto run = [this](const char* name, auto... arguments) {
    require(call(symbol(name), arguments...), name);
  };
  if (kind == Kind::switchblas) run("switchblasSetFallback", SWITCHBLAS_FALLBACK_NEVER);
  run("cublasCreate_v2", &state.handle);
  run("cublasSetStream_v2", state.handle, gpu.stream());
  run("cublasSetWorkspace_v2", state.handle, state.workspace.data(), size_t{kWorkspaceBytes});
}

BlasLibrary::~BlasLibrary() {
  if (void* destroy = dlsym(state_->library, "cublasDestroy_v2")) call(destroy, state_->handle);
  if (void* setFallback = dlsym(state_->library, "switchblasSetFallback")) {
    call(setFallback, SWITCHBLAS_FALLBACK_AUTO);
  }
}

Contender BlasLibrary::contender(const Problem& problem, Spread spread) const {
  if (problem.form == Form::grouped)
    return groupedContender(state_->library, state_->handle, problem, spread);
  if (isFp8(problem.input) || problem.epilogue != EpilogueKind::none) {
    // cuBLAS links cuBLASLt, so a look-up in the one also searches the other.
    return ltContender(problem, {.descriptors = state_->cublas,
                                 .matmul = state_->library,
                                 .handle = state_->handle,
                                 .workspace = state_->workspace,
                                 .stream = state_->stream});
  }
  // Half of the range is left for padding in the leading dimensions.
  const bool wide = std::max({problem.m, problem.n, problem.k, problem.batch}) > INT_MAX / 2;
  if (!isGemm(problem.operation)) {
    return triangularContender(state_->library, state_->cublas, state_->handle, problem, wide);
  }
  const char* name = entryPointOf(problem);
  void* entry = symbolOf(state_->library, std::string(name) + (wide ? "_64" : ""));
  const auto multiply = wide ? gemm<int64_t> : gemm<int>;
  return [=, handle = state_->handle](const Operands& operands) {
    require(multiply(entry, handle, problem, operands), name);
  };
}

void* BlasLibrary::symbol(const char* name) const { return symbolOf(state_->library, name); }

LastChoice BlasLibrary::lastChoice() const {
  switchblasChoice_t choice{.size = sizeof choice};
  require(call(symbol("switchblasGetLastChoice"), &choice), "switchblasGetLastChoice");
  return {choice.kernel, choice.source, choice.reduction, choice.splitK, choice.forwarded != 0};
}

}  // namespace switchblas::harness
