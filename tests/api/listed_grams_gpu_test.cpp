// A forwarded TF32 batch whose two arrays of pointers list some matrices as both A and B.
#include <deque>

#include "tests/api/user_table.hpp"

namespace switchblas::test {
namespace {

// Items take these in turn.
enum Item : uint8_t { gram, gramOnAsymmetricC, twoMatrices, kItemKinds };

class Listed : public Product {
 public:
  Listed(Problem shape, double beta) : Product(listed(shape), harness::Distribution::normal) {
    d_ = Product::d();
    oldC_ = result();
    forEachPair([&](Item item, int64_t lower, int64_t upper) {
      if (item != gramOnAsymmetricC) oldC_[upper] = oldC_[lower];
    });
    const Operands strided = operands;
    operands.a = arrayOf([&](Item) { return strided.a; });
    operands.b = arrayOf([&](Item item) { return item == twoMatrices ? strided.b : strided.a; });
    operands.c = operands.d = arrayOf([&](Item) { return strided.d; });
    operands.beta = {beta};
  }

  std::vector<float> resultOf(const std::function<void()>& run) const {
    gpu.upload(d_, oldC_);
    run();
    return result();
  }

  template <class Visit>
  void forEachPair(Visit visit) const {
    const int64_t side = problem.m;
    for (int64_t index = 0; index < side * side * problem.batch; ++index) {
      const int64_t row = index % side, column = index / side % side, item = index / side / side;
      if (column >= row) continue;
      visit(static_cast<Item>(item % kItemKinds), index, (item * side + row) * side + column);
    }
  }

 private:
  static Problem listed(Problem shape) {
    shape.pointerArrays = true;
    return shape;
  }

  std::vector<float> result() const {
    return gpu.download<float>(d_, problem.m * problem.n * problem.batch);
  }

  Matrix arrayOf(const std::function<Matrix(Item)>& sourceOf) {
    std::vector<const float*> pointers;
    for (int64_t item = 0; item < problem.batch; ++item) {
      const Matrix source = sourceOf(static_cast<Item>(item % kItemKinds));
      pointers.push_back(static_cast<const float*>(source.data) + item * source.batchStride);
    }
    void* const array = arrays_.emplace_back(problem.batch * int64_t{sizeof(void*)}).data();
    gpu.upload(array, pointers);
    return {array, sourceOf(gram).ld};
  }

  char* d_ = nullptr;
  std::vector<float> oldC_;
  std::deque<harness::DeviceBuffer> arrays_;
};

TEST_CASE("Forwarded TF32 is symmetric in the items whose A is their B, and else cuBLAS's own",
          "[api][equal-bits]") {
  const auto [side, k, batch] = GENERATE(table<int64_t, int64_t, int64_t>(
      {{512, 128, 12}, {203, 77, 3}, {1100, 64, 2}, {20, 40, 3000}, {4, 8, 200'000}}));
  const Layout layout = GENERATE(Layout::nt, Layout::tn);
  const double beta = GENERATE(0.0, 0.7);
  CAPTURE(side, batch, nameOf(layout), beta);
  const Listed listed(problemOf("tf32", layout, side, side, k, batch), beta);
  const OneRow row(listed, "sm80_general_f32_32x8x1", {}, 2);
  const auto multiply = [&] { CHECK(listed.multiply() == CUBLAS_STATUS_SUCCESS); };

  std::vector<float> expected = listed.resultOf(
      [&] { REQUIRE(listed.multiply({.toCublas = true}) == CUBLAS_STATUS_SUCCESS); });
  listed.forEachPair([&](Item item, int64_t lower, int64_t upper) {
    if (item == twoMatrices || (item == gramOnAsymmetricC && beta != 0)) return;
    expected[lower] = expected[upper] = 0.5F * expected[lower] + 0.5F * expected[upper];
  });
  CHECK((listed.resultOf(multiply) == expected));
  CHECK(lastChoice().forwarded == 1);
  const harness::Graph graph(listed.gpu, multiply);
  CHECK((listed.resultOf([&] { graph.launch(); }) == expected));
}

}  // namespace
}  // namespace switchblas::test
