#include "tests/api/caller.hpp"

#include <dlfcn.h>

#include <array>
#include <cstring>

#include "api/parameters.hpp"
#include "tests/api/lt_call.hpp"
#include "tools/harness/fill.hpp"
#include "tools/harness/library_call.hpp"
#include "tools/harness/triangular_call.hpp"

namespace switchblas::test {
namespace {

using enum DataType;
using harness::cudaTypeOf;
using harness::mathModeOf;
using harness::operationOf;

cublasComputeType_t computeTypeOf(DataType scalar, Precision precision) {
  if (precision == Precision::tf32) return CUBLAS_COMPUTE_32F_FAST_TF32;
  const int plain = scalar == f16   ? CUBLAS_COMPUTE_16F
                    : scalar == f64 ? CUBLAS_COMPUTE_64F
                    : scalar == i32 ? CUBLAS_COMPUTE_32I
                                    : CUBLAS_COMPUTE_32F;
  // Each pedantic type follows its plain one.
  return static_cast<cublasComputeType_t>(plain + (precision == Precision::native ? 1 : 0));
}

cudaDataType elementTypeOf(DataType type, const Problem& problem) {
  if (problem.form != Form::complex) return cudaTypeOf(type);
  return type == f32 ? CUDA_C_32F : CUDA_C_64F;
}

// A scalar as cuBLAS takes it.
class ScalarArgument {
 public:
  ScalarArgument(const Scalar& scalar, double imaginary, DataType type)
      : onDevice_(scalar.onDevice) {
    const auto keep = [this](auto value) { std::memcpy(bytes_.data(), &value, sizeof value); };
    if (type == f16) keep(__half_raw(__float2half(static_cast<float>(scalar.value))).x);
    if (type == f32)
      keep(std::array{static_cast<float>(scalar.value), static_cast<float>(imaginary)});
    if (type == f64) keep(std::array{scalar.value, imaginary});
    if (type == i32) keep(static_cast<int32_t>(scalar.value));
  }

  void* address() { return onDevice_ != nullptr ? const_cast<void*>(onDevice_) : bytes_.data(); }

 private:
  const void* onDevice_;
  alignas(cuDoubleComplex) std::array<char, sizeof(cuDoubleComplex)> bytes_{};
};

void* find(const char* name, Route route) {
  return route.toCublas ? findRealFunction(name) : dlsym(RTLD_DEFAULT, name);
}

template <class... Types, class... Arguments>
cublasStatus_t callAs(std::tuple<Types...>*, void* function, Arguments... arguments) {
  if (function == nullptr) return CUBLAS_STATUS_NOT_SUPPORTED;
  return reinterpret_cast<cublasStatus_t (*)(Types...)>(function)(static_cast<Types>(arguments)...);
}

template <class Wide, class... Arguments>
cublasStatus_t callTwin(const std::string& name, Route route, Arguments... arguments) {
  using Twin = Parameters<Wide>;
  return route.wide ? callAs(static_cast<typename Twin::AsDeclared*>(nullptr),
                             find((name + "_64").c_str(), route), arguments...)
                    : callAs(static_cast<typename Twin::Narrow*>(nullptr),
                             find(name.c_str(), route), arguments...);
}

// One call, with its arguments under cuBLAS's names.
struct Arguments {
  cublasHandle_t handle;
  const Problem& p;
  const Operands& o;
  Route route;
  void* alpha;
  void* beta;
  void* a = const_cast<void*>(o.a.data);
  void* b = const_cast<void*>(o.b.data);
  void* d = const_cast<void*>(o.d.data);
  cudaDataType in = elementTypeOf(p.input, p);
  cudaDataType out = elementTypeOf(p.output, p);
  cublasComputeType_t compute = computeTypeOf(o.scalarType, p.precision);
  cublasOperation_t transa =
      conjugatesA(p.conjugated) ? CUBLAS_OP_C : operationOf(transposesA(p.layout));
  cublasOperation_t transb =
      conjugatesB(p.conjugated) ? CUBLAS_OP_C : operationOf(transposesB(p.layout));

  template <class Wide>
  cublasStatus_t gemm(const std::string& name, auto... rest) const {
    return callTwin<Wide>(name, route, handle, transa, transb, p.m, p.n, p.k, alpha, a, rest...);
  }

  cublasStatus_t ex() const {
    const cublasGemmAlgo_t algo = CUBLAS_GEMM_DEFAULT;
    if (p.pointerArrays) {
      return gemm<decltype(cublasGemmBatchedEx_64)>("cublasGemmBatchedEx", in, o.a.ld, b, in,
                                                    o.b.ld, beta, d, out, o.d.ld, p.batch, compute,
                                                    algo);
    }
    if (p.batch == 1) {
      return gemm<decltype(cublasGemmEx_64)>("cublasGemmEx", in, o.a.ld, b, in, o.b.ld, beta, d,
                                             out, o.d.ld, compute, algo);
    }
    return gemm<decltype(cublasGemmStridedBatchedEx_64)>(
        "cublasGemmStridedBatchedEx", in, o.a.ld, o.a.batchStride, b, in, o.b.ld, o.b.batchStride,
        beta, d, out, o.d.ld, o.d.batchStride, p.batch, compute, algo);
  }

  // The types differ only in what their pointers point to.
  std::string prefix() const {
    if (p.form == Form::complex) return p.input == f32 ? "cublasC" : "cublasZ";
    return p.input == f16 ? "cublasH" : p.input == f32 ? "cublasS" : "cublasD";
  }

  cublasStatus_t typed() const {
    if (p.pointerArrays) {
      return gemm<decltype(cublasSgemmBatched_64)>(prefix() + "gemmBatched", o.a.ld, b, o.b.ld,
                                                   beta, d, o.d.ld, p.batch);
    }
    if (p.batch == 1) {
      return gemm<decltype(cublasSgemm_v2_64)>(prefix() + (p.input == f16 ? "gemm" : "gemm_v2"),
                                               o.a.ld, b, o.b.ld, beta, d, o.d.ld);
    }
    return gemm<decltype(cublasSgemmStridedBatched_64)>(prefix() + "gemmStridedBatched", o.a.ld,
                                                        o.a.batchStride, b, o.b.ld, o.b.batchStride,
                                                        beta, d, o.d.ld, o.d.batchStride, p.batch);
  }

  cublasStatus_t gemv() const {
    const auto [rows, columns] = storedA(p);
    const int64_t incx = transposesB(p.layout) ? o.b.ld : 1;
    if (p.batch == 1) {
      return callTwin<decltype(cublasSgemv_v2_64)>(prefix() + "gemv_v2", route, handle, transa,
                                                   rows, columns, alpha, a, o.a.ld, b, incx, beta,
                                                   d, 1);
    }
    return callTwin<decltype(cublasSgemvStridedBatched_64)>(
        prefix() + "gemvStridedBatched", route, handle, transa, rows, columns, alpha, a, o.a.ld,
        o.a.batchStride, b, incx, o.b.batchStride, beta, d, 1, o.d.batchStride, p.batch);
  }

  cublasStatus_t triangular() const {
    const bool isB = a == b;
    const std::string name = harness::triangularRoutineOf(p, isB) + (route.wide ? "_64" : "");
    void* const function = find(name.c_str(), route);
    if (function == nullptr) return CUBLAS_STATUS_NOT_SUPPORTED;
    return harness::callTriangular({function, route.wide, !isB}, handle, p, o, alpha, beta);
  }

  LtMatrix ltMatrix(const Matrix& matrix, cudaDataType type, Extent stored) const {
    const bool byRows = route.entry == Entry::ltRows;
    if (byRows) std::swap(stored.rows, stored.columns);
    return {const_cast<void*>(matrix.data),
            type,
            stored.rows,
            stored.columns,
            matrix.ld,
            byRows ? CUBLASLT_ORDER_ROW : CUBLASLT_ORDER_COL,
            static_cast<int32_t>(p.batch),
            matrix.batchStride};
  }

  void setEpilogue(LtCall& call) const {
    uint32_t bits = o.bias.data != nullptr ? CUBLASLT_EPILOGUE_BIAS : 0;
    if (o.activation == Activation::relu) bits |= CUBLASLT_EPILOGUE_RELU;
    if (o.activation == Activation::gelu) bits |= CUBLASLT_EPILOGUE_GELU;
    if (bits != 0) call.set(CUBLASLT_MATMUL_DESC_EPILOGUE, bits);
    if (o.bias.data == nullptr) return;
    call.set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, o.bias.data);
    if (p.batch > 1) call.set(CUBLASLT_MATMUL_DESC_BIAS_BATCH_STRIDE, o.bias.batchStride);
    if (o.bias.type != p.output || isFp8(p.input))
      call.set(CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE, cudaTypeOf(o.bias.type));
  }

  void setFp8Attributes(LtCall& call, const Scale& ofA, const Scale& ofB) const {
    const int32_t mode = ofA.isVector ? CUBLASLT_MATMUL_MATRIX_SCALE_OUTER_VEC_32F
                                      : CUBLASLT_MATMUL_MATRIX_SCALE_SCALAR_32F;
    call.set(CUBLASLT_MATMUL_DESC_A_SCALE_POINTER, ofA.data);
    call.set(CUBLASLT_MATMUL_DESC_B_SCALE_POINTER, ofB.data);
    call.set(CUBLASLT_MATMUL_DESC_A_SCALE_MODE, mode);
    call.set(CUBLASLT_MATMUL_DESC_B_SCALE_MODE, mode);
    call.set(CUBLASLT_MATMUL_DESC_FAST_ACCUM,
             static_cast<int8_t>(p.precision == Precision::fastSums));
  }

  cublasStatus_t lt(cudaStream_t stream, Workspace workspace) const {
    const bool byRows = route.entry == Entry::ltRows;
    LtCall call(compute, cudaTypeOf(o.scalarType));
    (byRows ? call.b : call.a) = ltMatrix(o.a, in, storedA(p));
    (byRows ? call.a : call.b) =
        ltMatrix(o.b, cudaTypeOf(harness::elementTypeOfB(p.input)), storedB(p));
    call.c = ltMatrix(o.c, out, storedC(p));
    call.d = ltMatrix(o.d, out, storedC(p));
    call.workspace = workspace;
    call.set(byRows ? CUBLASLT_MATMUL_DESC_TRANSB : CUBLASLT_MATMUL_DESC_TRANSA,
             operationOf(transposesA(p.layout)));
    call.set(byRows ? CUBLASLT_MATMUL_DESC_TRANSA : CUBLASLT_MATMUL_DESC_TRANSB,
             operationOf(transposesB(p.layout)));
    call.set(CUBLASLT_MATMUL_DESC_POINTER_MODE, int32_t{o.alpha.onDevice != nullptr});
    setEpilogue(call);
    if (isFp8(p.input))
      setFp8Attributes(call, byRows ? o.scaleB : o.scaleA, byRows ? o.scaleA : o.scaleB);
    return call.run(reinterpret_cast<decltype(&cublasLtMatmul)>(find("cublasLtMatmul", route)),
                    handle, alpha, beta, stream);
  }
};

}  // namespace

Caller::Caller(cudaStream_t stream) {
  mustSucceed(cublasCreate(&handle_));
  use(stream);
}

Caller::~Caller() { cublasDestroy(handle_); }

void Caller::use(cudaStream_t stream, Workspace workspace) {
  stream_ = stream;
  workspace_ = workspace;
  mustSucceed(cublasSetStream(handle_, stream));
  if (workspace.bytes == 0) return;
  mustSucceed(cublasSetWorkspace(handle_, workspace.data, static_cast<size_t>(workspace.bytes)));
}

cublasStatus_t Caller::call(const Problem& problem, const Operands& operands, Route route,
                            harness::ImaginaryParts imaginary) const {
  ScalarArgument alpha(operands.alpha, imaginary.alpha, operands.scalarType);
  ScalarArgument beta(operands.beta, imaginary.beta, operands.scalarType);
  const Arguments arguments{handle_, problem, operands, route, alpha.address(), beta.address()};
  if (route.entry >= Entry::lt) return arguments.lt(stream_, workspace_);

  const bool onDevice = operands.alpha.onDevice != nullptr;
  cublasSetPointerMode(handle_, onDevice ? CUBLAS_POINTER_MODE_DEVICE : CUBLAS_POINTER_MODE_HOST);
  const bool statesPrecision = route.entry == Entry::ex && isGemm(problem.operation);
  cublasSetMathMode(handle_, mathModeOf(statesPrecision ? Precision::standard : problem.precision));
  if (!isGemm(problem.operation)) return arguments.triangular();
  if (route.entry == Entry::ex) return arguments.ex();
  return route.entry == Entry::typed ? arguments.typed() : arguments.gemv();
}

}  // namespace switchblas::test
