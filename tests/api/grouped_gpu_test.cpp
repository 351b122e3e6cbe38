// Grouped calls against one cuBLAS GEMM for each matrix. Whole buffers are compared, so the padding
// and the gaps between the matrices serve as guard bands.
#include <algorithm>
#include <cmath>

#include "core/integer_math.hpp"
#include "tests/api/duel.hpp"
#include "tools/harness/library_call.hpp"

namespace switchblas::test {
namespace {

using enum DataType;

struct Member {
  int m, n, k;
  cublasOperation_t transa = kT, transb = kN;
  int matrices = 1;
  float alpha = 1, beta = 0;
  int padA = 0, padC = 0;                  // beyond an aligned leading dimension
  int shiftA = 0, shiftB = 0, shiftC = 0;  // of the group's last matrix, from an aligned address
};

class Groups : public Duel {
 public:
  void describe(const std::vector<Member>& members, DataType input = bf16) {
    describe(members, input, input);
  }

  void describe(const std::vector<Member>& members, DataType input, DataType output) {
    members_ = members;
    in_ = harness::cudaTypeOf(input);
    out_ = harness::cudaTypeOf(output);
    std::array<std::vector<int64_t>, 3> offsets;
    std::array<int64_t, 3> ends{};
    for (const Member& g : members) {
      const Problem p{
          .m = g.m, .n = g.n, .k = g.k, .layout = layoutOf(g.transa == kT, g.transb == kT)};
      const auto place = [&](int operand, Extent stored, int pad, int shift) {
        const int ld = ld_[operand].emplace_back(roundUp(stored.rows + 1, 8) + pad);
        for (int i = 0; i < g.matrices; ++i) {
          offsets[operand].push_back(ends[operand] + (i == g.matrices - 1 ? shift : 0));
          ends[operand] += roundUp(ld * (stored.columns + 1), 8);
        }
      };
      place(0, storedA(p), g.padA, g.shiftA);
      place(1, storedB(p), 0, g.shiftB);
      place(2, storedC(p), g.padC, g.shiftC);
    }
    prepare(input, output, std::ranges::max(ends));
    for (int operand = 0; operand < 3; ++operand) {
      for (const int64_t offset : offsets[operand]) {
        addresses_[operand].push_back(std::array{a.data(), b.data(), c.data()}[operand] +
                                      offset * sizeOf(operand == 2 ? output : input));
      }
      arrays_[operand] = onDevice(addresses_[operand]);
    }
  }

  template <class T>
  std::vector<T> each(auto field) const {
    std::vector<T> values(members_.size());
    std::ranges::transform(members_, values.begin(), field);
    return values;
  }

  // Calls `entry` with the arguments of GemmGroupedBatchedEx, less the types.
  template <class Size, class Scale>
  cublasStatus_t call(auto entry) const {
    const auto ld = [&](int i) { return std::vector<Size>(ld_[i].begin(), ld_[i].end()); };
    return entry(handle, each<cublasOperation_t>(&Member::transa).data(),
                 each<cublasOperation_t>(&Member::transb).data(), each<Size>(&Member::m).data(),
                 each<Size>(&Member::n).data(), each<Size>(&Member::k).data(),
                 each<Scale>(&Member::alpha).data(), reinterpret_cast<Scale* const*>(arrays_[0]),
                 ld(0).data(), reinterpret_cast<Scale* const*>(arrays_[1]), ld(1).data(),
                 each<Scale>(&Member::beta).data(), reinterpret_cast<Scale* const*>(arrays_[2]),
                 ld(2).data(), static_cast<Size>(members_.size()),
                 each<Size>(&Member::matrices).data());
  }

  cublasStatus_t callEx() const {
    return call<int, float>([&](auto h, auto ta, auto tb, auto m, auto n, auto k, auto alpha, auto,
                                auto lda, auto, auto ldb, auto beta, auto, auto ldc, auto... rest) {
      return cublasGemmGroupedBatchedEx(h, ta, tb, m, n, k, alpha, arrays_[0], in_, lda, arrays_[1],
                                        in_, ldb, beta, arrays_[2], out_, ldc, rest...,
                                        CUBLAS_COMPUTE_32F);
    });
  }

  template <class Scale = float>
  std::vector<double> expected() const {
    void* const gemm = findRealFunction("cublasGemmEx");
    REQUIRE(gemm != nullptr);
    // Otherwise cuBLAS may round partial sums to 16 bits.
    cublasSetMathMode(handle, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION);
    resetC();
    for (size_t group = 0, matrix = 0; group < members_.size(); ++group) {
      const Member& g = members_[group];
      const Scale alpha = g.alpha, beta = g.beta;
      for (int i = 0; i < g.matrices; ++i, ++matrix) {
        harness::require(
            harness::call(gemm, handle, g.transa, g.transb, g.m, g.n, g.k, &alpha,
                          addresses_[0][matrix], in_, ld_[0][group], addresses_[1][matrix], in_,
                          ld_[1][group], &beta, addresses_[2][matrix], out_, ld_[2][group],
                          sizeof(Scale) == 8 ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F,
                          CUBLAS_GEMM_DEFAULT),
            "cublasGemmEx");
      }
    }
    return result();
  }

  void check(bool inOneLaunch = true) {
    const uint64_t served = statisticsNow().served;
    const std::vector<double> ours = resultOf([&] { return callEx(); });
    CHECK(statisticsNow().served == served + 1);
    CHECK((lastChoice().kernel == std::string("sm90_wgmma_grouped")) ==
          (inOneLaunch && gpu.device().sm == 90));
    CHECK(differences(ours, expected()) == 0);
  }

 private:
  std::vector<Member> members_;
  cudaDataType in_{}, out_{};
  std::array<std::vector<int>, 3> ld_;
  std::array<std::vector<void*>, 3> addresses_;
  std::array<void**, 3> arrays_{};
};

TEST_CASE_METHOD(Groups, "Grouped calls are right at every width", "[grouped]") {
  const DataType type = GENERATE(bf16, f16);
  const auto transa = GENERATE(kT, kN);
  const auto transb = GENERATE(kN, kT);
  CAPTURE(nameOf(type), transa, transb);
  std::vector<Member> members{{300, 2400, 72, transa, transb}, {1, 1, 1, transa, transb, 3}};
  for (int n = 1; n < 540; n += 15)
    members.push_back({520 + n % 9, n, 330 - n / 2, transa, transb});
  describe(members, type);
  oldC = harness::Distribution::nan;
  check();
}

// Some of each kind of tile for every cluster.
std::vector<Member> mixedMembers(int count) {
  std::vector<Member> members;
  members.reserve(count);
  for (int i = 0; i < count; ++i) {
    members.push_back({i * 53 % 400, i * 37 % 290, i % 7 == 3 ? 0 : i * 29 % 200,
                       i % 5 == 0 ? kN : kT, i % 11 == 0 ? kT : kN, i % 3,
                       i % 13 == 5  ? 0.0F
                       : i % 2 == 0 ? 1.0F
                                    : -2.0F,
                       i % 4 < 2    ? 0.0F
                       : i % 4 == 2 ? 1.0F
                                    : 2.0F,
                       0, i % 6 == 1 ? 3 : 0});
  }
  return members;
}

TEST_CASE_METHOD(Groups, "Groups may differ in all but their types, and may be empty",
                 "[grouped]") {
  describe(mixedMembers(400), bf16, GENERATE(bf16, f32));
  check();
}

TEST_CASE_METHOD(Groups, "Grouped calls take misaligned matrices", "[grouped]") {
  std::vector<Member> members = mixedMembers(150);
  for (size_t i = 0; i < members.size(); ++i) {
    std::array{&members[i].shiftA, &members[i].shiftB, &members[i].shiftC}[i / 3 % 3][0] =
        i % 2 == 0 ? 1 : 4;
  }
  const bool oddLda = GENERATE(false, true);
  members[2].padA = oddLda ? 1 : 0;
  describe(members);
  check(!oddLda);
}

TEST_CASE_METHOD(Groups, "Grouped calls can be captured, and share their scratch", "[grouped]") {
  describe(mixedMembers(60));
  const harness::DeviceBuffer workspace(1 << 20);
  if (GENERATE(false, true)) cublasSetWorkspace(handle, workspace.data(), workspace.bytes());
  const harness::Graph graph(gpu, [&] { callEx(); });
  const std::vector<double> wanted = expected();
  for (int replay = 0; replay < 3; ++replay) {
    resetC();
    graph.launch();
    CHECK(differences(result(), wanted) == 0);
  }
}

TEST_CASE_METHOD(Groups, "Sgemm and Dgemm groups run one by one", "[grouped]") {
  const auto through = [&]<class Scale>(Scale, auto narrow, auto wide) {
    const std::vector<double> wanted = expected<Scale>();
    const uint64_t served = statisticsNow().served;
    CHECK(differences(resultOf([&] { return call<int, Scale>(narrow); }), wanted) == 0);
    CHECK(differences(resultOf([&] { return call<int64_t, Scale>(wide); }), wanted) == 0);
    CHECK(statisticsNow().served == served + 2);
  };
  SECTION("f32") {
    describe(mixedMembers(30), f32);
    through(0.0F, cublasSgemmGroupedBatched, cublasSgemmGroupedBatched_64);
  }
  SECTION("f64") {
    describe(mixedMembers(30), f64);
    through(0.0, cublasDgemmGroupedBatched, cublasDgemmGroupedBatched_64);
  }
}

TEST_CASE_METHOD(Groups, "Small groups are forwarded, and device scalars refused", "[grouped]") {
  describe({{32, 16, 64}, {48, 8, 32}});
  cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE);
  CHECK(callEx() == CUBLAS_STATUS_NOT_SUPPORTED);
  cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_HOST);
  switchblasSetFallback(SWITCHBLAS_FALLBACK_AUTO);
  const std::vector<double> ours = resultOf([&] { return callEx(); });
  CHECK(lastChoice().forwarded == 1);
  CHECK(differences(ours, expected()) == 0);
}

}  // namespace
}  // namespace switchblas::test
