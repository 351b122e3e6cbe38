// Calls that need scratch memory, under the conditions that make it hard to come by: graphs,
// threads, no room, and a device reset.
#include <array>
#include <thread>
#include <utility>

#include "tests/api/duel.hpp"
#include "tests/api/shell.hpp"

namespace switchblas::test {
namespace {

using harness::check;

class Captured {
 public:
  Captured(cudaStream_t stream, const std::function<void()>& enqueue) : stream_(stream) {
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), "begin a capture");
    enqueue();
    cudaGraph_t graph = nullptr;
    check(cudaStreamEndCapture(stream, &graph), "end a capture");
    std::array<cudaGraphNode_t, 256> nodes{};
    size_t count = nodes.size();
    check(cudaGraphGetNodes(graph, nodes.data(), &count), "list nodes");
    for (size_t i = 0; i < count; ++i) {
      cudaGraphNodeType type{};
      check(cudaGraphNodeGetType(nodes.at(i), &type), "read a node");
      CHECK((type != cudaGraphNodeTypeMemAlloc && type != cudaGraphNodeTypeMemFree));
    }
    check(cudaGraphInstantiate(&instance_, graph), "instantiate");
    cudaGraphDestroy(graph);
  }
  Captured(const Captured&) = delete;
  Captured& operator=(const Captured&) = delete;
  ~Captured() { cudaGraphExecDestroy(instance_); }

  cublasStatus_t operator()() const {
    check(cudaGraphLaunch(instance_, stream_), "launch a graph");
    return CUBLAS_STATUS_SUCCESS;
  }

 private:
  cudaStream_t stream_;
  cudaGraphExec_t instance_ = nullptr;
};

// Both inputs have an odd leading dimension, so the fast kernels want aligned copies.
struct OddProduct : Duel {
  static constexpr int kSide = 2048, kK = 2049;
  std::vector<double> expected;

  OddProduct() {
    prepare(DataType::bf16, DataType::f32, int64_t{kSide} * kK);
    expected = resultOf([&] { return multiply(SWITCHBLAS_REAL(cublasSgemmEx), handle, c.data()); });
  }

  template <class Function>
  cublasStatus_t multiply(const Function& function, cublasHandle_t with, void* target) const {
    const float one = 1, zero = 0;
    return function(with, kT, kN, kSide, kSide, kK, &one, a.data(), CUDA_R_16BF, kK, b.data(),
                    CUDA_R_16BF, kK, &zero, target, CUDA_R_32F, kSide);
  }
  cublasStatus_t ours() const { return multiply(cublasSgemmEx, handle, c.data()); }

  std::unique_ptr<Captured> capture() const {
    return std::make_unique<Captured>(gpu.stream(), [&] { CHECK(ours() == 0); });
  }
  int wrongAfter(const Captured& graph) const {
    return differences(resultOf(std::cref(graph)), expected);
  }
  int wrongEagerly() const {
    return differences(resultOf([&] { return ours(); }), expected);
  }
};

TEST_CASE_METHOD(OddProduct, "Graphs own their scratch", "[api][scratch]") {
  auto first = capture();
  REQUIRE(lastChoice().scratchBytes > 0);
  const auto second = capture();
  CHECK(wrongAfter(*first) == 0);
  first.reset();
  const auto third = capture();
  CHECK(wrongEagerly() == 0);
  cublasDestroy(std::exchange(handle, nullptr));
  CHECK(wrongAfter(*second) == 0);
  CHECK(wrongAfter(*third) == 0);
}

TEST_CASE_METHOD(OddProduct, "A workspace is used until the stream is set", "[api][scratch]") {
  const harness::DeviceBuffer workspace(kDefaultScratchLimit);
  const auto isUsed = [&] {
    fill(gpu, workspace.data(), DataType::f32, workspace.bytes() / 4, harness::Distribution::nan);
    CHECK(wrongEagerly() == 0);
    return gpu.download<int32_t>(workspace.data(), 1).front() != -1;
  };
  REQUIRE(cublasSetWorkspace(handle, workspace.data(), kDefaultScratchLimit) == 0);
  CHECK(isUsed());
  REQUIRE(cublasSetStream(handle, gpu.stream()) == 0);
  CHECK(!isUsed());
}

TEST_CASE_METHOD(OddProduct, "Threads multiply while another captures", "[api][scratch]") {
  struct Worker {
    Duel own;
    cublasStatus_t status = CUBLAS_STATUS_SUCCESS;
  };
  std::array<Worker, 3> workers;
  for (Worker& worker : workers) {
    worker.own.prepare(DataType::bf16, DataType::f32, int64_t{kSide} * kK);
  }
  const Captured graph(gpu.stream(), [&] {
    std::vector<std::jthread> threads;
    for (Worker& worker : workers) {
      threads.emplace_back([&] {
        for (int i = 0; i < 20 && worker.status == CUBLAS_STATUS_SUCCESS; ++i) {
          worker.status = multiply(cublasSgemmEx, worker.own.handle, worker.own.c.data());
        }
      });
    }
    CHECK(ours() == 0);
  });
  CHECK(wrongAfter(graph) == 0);
  for (const Worker& worker : workers) {
    CHECK(worker.status == CUBLAS_STATUS_SUCCESS);
    CHECK(differences(worker.own.result(), expected) == 0);
  }
}

TEST_CASE_METHOD(OddProduct, "The caller's pending CUDA error stays pending", "[api]") {
  REQUIRE(cudaSetDevice(-1) == cudaErrorInvalidDevice);
  CHECK(ours() == CUBLAS_STATUS_SUCCESS);
  CHECK(cudaGetLastError() == cudaErrorInvalidDevice);
}

// Hidden, because it needs a process of its own. The next test gives it one.
TEST_CASE("from a cold start", "[.]") {
  for (int round = 0; round < 2; ++round) {
    {
      const OddProduct product;
      CHECK(product.wrongAfter(*product.capture()) == 0);
      CHECK(product.wrongEagerly() == 0);
      CHECK(lastChoice().scratchBytes > 0);
    }
    check(cudaDeviceReset(), "reset the device");
  }
}

TEST_CASE("The first call may be captured, and the device may be reset", "[api][scratch]") {
  const ShellResult result = hiddenTest("from a cold start");
  INFO(result.output);
  CHECK(result.status == 0);
  CHECK(result.has("All tests passed"));
}

}  // namespace
}  // namespace switchblas::test
