// Every classic entry point against the real cuBLAS, then the edges of its contract.

#include <array>

#include "tests/api/duel.hpp"
#include "tests/api/shell.hpp"
#include "tests/support/temporary_folder.hpp"

namespace switchblas::test {
namespace {

using enum DataType;
using harness::Distribution;

// All different, so that no two arguments can be swapped unnoticed.
constexpr int kM = 37, kColumns = 21, kK = 28, kLda = 40, kLdb = 44, kLdc = 39, kBatch = 3;
constexpr int kStrideA = 2000, kStrideB = 2400, kStrideC = 1700;

template <class Scale, class In = Scale, class Out = In>
struct Typed {
  Typed(Duel& duel, DataType input, DataType output) {
    duel.prepare(input, output);
    a = duel.a.data<In>();
    b = duel.b.data<In>();
    c = duel.c.data<Out>();
    as = duel.pointersTo(a, kStrideA, kBatch);
    bs = duel.pointersTo(b, kStrideB, kBatch);
    cs = duel.pointersTo(c, kStrideC, kBatch);
  }

  Scale alpha = 2.0F, beta = -1.0F;
  In *a, *b;
  Out* c;
  In *const *as, *const *bs;
  Out* const* cs;
};

#define DUEL_GEMMS(t, plain, batched, strided)                                                     \
  DUEL(*this, plain, transa, transb, kM, kColumns, kK, &t.alpha, t.a, kLda, t.b, kLdb, &t.beta,    \
       t.c, kLdc);                                                                                 \
  DUEL(*this, batched, transa, transb, kM, kColumns, kK, &t.alpha, t.as, kLda, t.bs, kLdb,         \
       &t.beta, t.cs, kLdc, kBatch);                                                               \
  DUEL(*this, strided, transa, transb, kM, kColumns, kK, &t.alpha, t.a, kLda, kStrideA, t.b, kLdb, \
       kStrideB, &t.beta, t.c, kLdc, kStrideC, kBatch)

#define DUEL_GEMVS(t, batched, strided)                                                         \
  DUEL(*this, batched, trans, kM, kK, &t.alpha, t.as, kLda, t.bs, 1, &t.beta, t.cs, 2, kBatch); \
  DUEL(*this, strided, trans, kM, kK, &t.alpha, t.a, kLda, kStrideA, t.b, 3, kStrideB, &t.beta, \
       t.c, 1, kStrideC, kBatch)

TEST_CASE_METHOD(Duel, "The typed GEMMs match cuBLAS", "[api]") {
  for (const auto transa : {kN, kT}) {
    for (const auto transb : {kN, CUBLAS_OP_C}) {
      CAPTURE(transa, transb);
      const Typed<float> s(*this, f32, f32);
      DUEL_GEMMS(s, cublasSgemm_v2, cublasSgemmBatched, cublasSgemmStridedBatched);
      const Typed<double> d(*this, f64, f64);
      DUEL_GEMMS(d, cublasDgemm_v2, cublasDgemmBatched, cublasDgemmStridedBatched);
      const Typed<__half> h(*this, f16, f16);
      DUEL_GEMMS(h, cublasHgemm, cublasHgemmBatched, cublasHgemmStridedBatched);
    }
  }
}

template <class Scale>
void duelEx(Duel& duel, int computeType, DataType input, DataType output) {
  CAPTURE(computeType, nameOf(input), nameOf(output));
  constexpr std::array kTypes{CUDA_R_16F, CUDA_R_16BF, CUDA_R_32F,
                              CUDA_R_64F, CUDA_R_8I,   CUDA_R_32I};
  const cudaDataType in = kTypes.at(static_cast<size_t>(input));
  const cudaDataType out = kTypes.at(static_cast<size_t>(output));
  const auto compute = static_cast<cublasComputeType_t>(computeType);
  const auto algo = CUBLAS_GEMM_DEFAULT_TENSOR_OP;
  // cuBLAS promises no integer scalars but 0 and 1.
  const Scale alpha = output == i32 ? 1.0F : 2.0F, beta = output == i32 ? 1.0F : -1.0F;
  duel.prepare(input, output);
  void *a = duel.a.data(), *b = duel.b.data(), *c = duel.c.data();
  const auto arrayOf = [&](void* data, int stride, DataType type) {
    return reinterpret_cast<void* const*>(
        duel.pointersTo(static_cast<char*>(data), int64_t{stride} * sizeOf(type), kBatch));
  };
  // cuBLAS wants multiples of 4 for int8.
  constexpr int kRows = 36, kLd = 48;
  DUEL(duel, cublasGemmEx, kT, kN, kRows, kColumns, kK, &alpha, a, in, kLda, b, in, kLdb, &beta, c,
       out, kLd, compute, algo);
  DUEL(duel, cublasGemmStridedBatchedEx, kT, kN, kRows, kColumns, kK, &alpha, a, in, kLda, kStrideA,
       b, in, kLdb, kStrideB, &beta, c, out, kLd, kStrideC, kBatch, compute, algo);
  if (input == i8) return;
  DUEL(duel, cublasGemmBatchedEx, kT, kN, kRows, kColumns, kK, &alpha, arrayOf(a, kStrideA, input),
       in, kLda, arrayOf(b, kStrideB, input), in, kLdb, &beta, arrayOf(c, kStrideC, output), out,
       kLd, kBatch, compute, algo);
  if constexpr (std::is_same_v<Scale, float>) {
    DUEL(duel, cublasSgemmEx, kN, kT, kRows, kColumns, kK, &alpha, a, in, kLda, b, in, kLdb, &beta,
         c, out, kLd);
  }
}

TEST_CASE_METHOD(Duel, "GemmEx matches cuBLAS over its type table", "[api]") {
  for (const DataType input : {f16, bf16, f32, i8})
    duelEx<float>(*this, CUBLAS_COMPUTE_32F, input, f32);
  for (const DataType type : {f16, bf16}) duelEx<float>(*this, CUBLAS_COMPUTE_32F, type, type);
  for (const int compute : {CUBLAS_COMPUTE_32F_PEDANTIC, CUBLAS_COMPUTE_32F_FAST_16F,
                            CUBLAS_COMPUTE_32F_FAST_16BF, CUBLAS_COMPUTE_32F_FAST_TF32}) {
    duelEx<float>(*this, compute, f32, f32);
  }
  duelEx<float>(*this, CUDA_R_32F, f32, f32);
  duelEx<__half>(*this, CUBLAS_COMPUTE_16F, f16, f16);
  duelEx<double>(*this, CUBLAS_COMPUTE_64F, f64, f64);
  duelEx<int32_t>(*this, CUBLAS_COMPUTE_32I, i8, i32);
}

TEST_CASE_METHOD(Duel, "The GEMVs match cuBLAS", "[api]") {
  for (const auto trans : {kN, kT}) {
    CAPTURE(trans);
    const Typed<float> s(*this, f32, f32);
    for (const int incx : {1, 4, -1, -3}) {
      for (const int incy : {1, 4, -1, -2}) {
        CAPTURE(incx, incy);
        DUEL(*this, cublasSgemv_v2, trans, kM, kK, &s.alpha, s.a, kLda, s.b, incx, &s.beta, s.c,
             incy);
      }
    }
    DUEL_GEMVS(s, cublasSgemvBatched, cublasSgemvStridedBatched);
    const Typed<double> d(*this, f64, f64);
    DUEL(*this, cublasDgemv_v2, trans, kM, kK, &d.alpha, d.a, kLda, d.b, 1, &d.beta, d.c, 1);
    DUEL_GEMVS(d, cublasDgemvBatched, cublasDgemvStridedBatched);
    const Typed<float, __half> hsh(*this, f16, f16);
    DUEL_GEMVS(hsh, cublasHSHgemvBatched, cublasHSHgemvStridedBatched);
    const Typed<float, __half, float> hss(*this, f16, f32);
    DUEL_GEMVS(hss, cublasHSSgemvBatched, cublasHSSgemvStridedBatched);
    const Typed<float, __nv_bfloat16> tst(*this, bf16, bf16);
    DUEL_GEMVS(tst, cublasTSTgemvBatched, cublasTSTgemvStridedBatched);
    const Typed<float, __nv_bfloat16, float> tss(*this, bf16, f32);
    DUEL_GEMVS(tss, cublasTSSgemvBatched, cublasTSSgemvStridedBatched);
  }
}

TEST_CASE_METHOD(Duel, "Scalars on the device, set behind our back, are read there", "[api]") {
  REQUIRE(SWITCHBLAS_REAL(cublasSetPointerMode_v2)(handle, CUBLAS_POINTER_MODE_DEVICE) == 0);
  const Typed<float> s(*this, f32, f32);
  const float* const floats = onDevice<float>({2, -1});
  DUEL(*this, cublasSgemm_v2, kN, kN, kM, kColumns, kK, floats, s.a, kLda, s.b, kLdb, floats + 1,
       s.c, kLdc);
  const Typed<__half> h(*this, f16, f16);
  const __half* const halves = onDevice<__half>({2.0F, -1.0F});
  DUEL(*this, cublasHgemm, kN, kN, kM, kColumns, kK, halves, h.a, kLda, h.b, kLdb, halves + 1, h.c,
       kLdc);
}

TEST_CASE_METHOD(Duel, "beta = 0 never reads C", "[api]") {
  oldC = Distribution::nan;
  Typed<float> s(*this, f32, f32);
  const auto transa = kN, transb = kN;
  s.beta = 0;
  DUEL_GEMMS(s, cublasSgemm_v2, cublasSgemmBatched, cublasSgemmStridedBatched);

  // cuBLAS's batched forms do read C when beta is -0, so they are no oracle for it.
  const auto withBeta = [&](float beta) {
    return resultOf([&] {
      return cublasSgemmStridedBatched(handle, kN, kN, kM, kColumns, kK, &s.alpha, s.a, kLda, 0,
                                       s.b, kLdb, 0, &beta, s.c, kM, int64_t{kM} * kColumns,
                                       kBatch);
    });
  };
  CHECK(differences(withBeta(-0.0F), withBeta(0.0F)) == 0);
}

TEST_CASE_METHOD(Duel, "Without a product C is only scaled, and A and B are unread", "[api]") {
  const Typed<float> s(*this, f32, f32);
  const std::vector<double> before = result();
  fill(gpu, s.a, f32, int64_t{kBatch} * kStrideA, Distribution::nan);
  const auto check = [&](int k, const float* alpha, const float* input, const float* beta,
                         float factor) {
    CAPTURE(k, input, factor);
    std::vector<double> expected = before;
    for (int i = 0; i < kM * kColumns * kBatch; ++i) expected[static_cast<size_t>(i)] *= factor;
    const auto ours = resultOf([&] {
      return cublasSgemmStridedBatched(handle, kN, kN, kM, kColumns, k, alpha, input, kLda, 0,
                                       input, kLdb, 0, beta, s.c, kM, int64_t{kM} * kColumns,
                                       kBatch);
    });
    CHECK(differences(ours, expected) == 0);
  };
  const float zero = 0;
  for (const float beta : {0.0F, 1.0F, 3.0F}) {
    check(0, &s.alpha, nullptr, &beta, beta);
    check(kK, &zero, nullptr, &beta, beta);
    check(kK, &zero, s.a, &beta, beta);
  }
  cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE);
  const float* const scalars = onDevice<float>({0, 3});
  check(kK, scalars, nullptr, scalars + 1, 3);
  check(kK, scalars, s.a, scalars + 1, 3);
}

TEST_CASE_METHOD(Duel, "FP32 keeps every bit unless the math mode allows TF32", "[api]") {
  constexpr int kSide = 1024;
  constexpr int kCount = kSide * kSide;
  prepare(f32, f32, kCount);
  fill(gpu, a.data(), f32, kCount, Distribution::uniform);
  std::vector<float> identity(kCount);
  for (size_t i = 0; i < kSide; ++i) identity[i * (kSide + 1)] = 1;
  gpu.upload(b.data(), identity);
  const std::vector<double> expected = read(a, f32);
  const auto wrongUnder = [&](cublasMath_t mode, double tolerance) {
    const float one = 1, zero = 0;
    REQUIRE(cublasSetMathMode(handle, mode) == CUBLAS_STATUS_SUCCESS);
    const auto ours = resultOf([&] {
      return cublasSgemm(handle, kN, kN, kSide, kSide, kSide, &one, a.data<float>(), kSide,
                         b.data<float>(), kSide, &zero, c.data<float>(), kSide);
    });
    return differences(ours, expected, tolerance);
  };
  CHECK(wrongUnder(CUBLAS_TF32_TENSOR_OP_MATH, 0x1p-11) == 0);
  CHECK(wrongUnder(CUBLAS_DEFAULT_MATH, 0) == 0);
  CHECK(wrongUnder(CUBLAS_PEDANTIC_MATH, 0) == 0);
  CHECK(std::string(lastChoice().kernel).find("mma") == std::string::npos);
}

TEST_CASE("An unchanged program is served linked, preloaded, and without cuBLAS", "[api]") {
  const TemporaryFolder folder;
  const std::string shapes = folder / "shapes.csv";
  const std::string way =
      GENERATE("$BIN/example_linked", "LD_PRELOAD=$LIB/libswitchblas.so $BIN/example_plain",
               "$BIN/switchblas run -- $BIN/example_plain",
               "LD_PRELOAD=$MOCKS/empty/libcublas.so.13 $BIN/example_linked");
  const ShellResult result =
      shell("SWITCHBLAS_FALLBACK=never SWITCHBLAS_LOG=summary SWITCHBLAS_RECORD=" + shapes + " " +
            way + " && cat " + shapes);
  CAPTURE(way, result.output);
  CHECK(result.status == 0);
  CHECK(result.has(": 0 wrong elements"));
  CHECK(result.has("100.0%  served"));
  CHECK(result.has("recorded,f32,NN,384,256,320,1,f32,standard,16,16,16,0,"));
  CHECK(result.has("recorded,bf16,NN,384,256,320,1,f32,standard,16,16,16,0,"));
}

}  // namespace
}  // namespace switchblas::test
