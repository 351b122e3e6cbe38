// What long-running programs do to a library. Each condition is a hidden test, which the last test
// runs in a process of its own under a timeout. Graphs and resets are in scratch_gpu_test.cpp.
#include <unistd.h>

#include <deque>
#include <random>
#include <thread>

#include "tests/api/device_memory.hpp"
#include "tests/api/observe.hpp"
#include "tests/api/product.hpp"
#include "tests/api/shell.hpp"
#include "tests/support/host_memory.hpp"
#include "tools/harness/other_work.hpp"

namespace switchblas::test {
namespace {

using harness::check;

// In turn: large tiles, a split in a cluster, a split through scratch, and aligned copies.
std::deque<Product> variedProducts(size_t count) {
  const std::array shapes{
      problemOf("bf16", Layout::tn, 2048, 2048, 512), problemOf("bf16", Layout::tn, 1024, 16, 4096),
      problemOf("f32", Layout::tn, 32, 32, 65536), problemOf("f16", Layout::nt, 1501, 1403, 1025)};
  std::deque<Product> products;
  for (size_t i = 0; i < count; ++i) products.emplace_back(shapes.at(i % shapes.size()));
  return products;
}

void checkAll(std::deque<Product>& products) {
  check(cudaDeviceSynchronize(), "finishing all calls");
  for (Product& product : products) {
    CAPTURE(toString(product.problem));
    CHECK(product.faults() == "");
  }
}

// A GEMM is the first thing that each thread asks of CUDA.
TEST_CASE("threads and streams", "[.]") {
  std::deque<Product> products = variedProducts(8);
  std::atomic<int> failures = 0;
  for (const bool shareAHandle : {true, false}) {
    CAPTURE(shareAHandle);
    std::vector<std::jthread> threads;
    for (const Product& product : products) {
      threads.emplace_back([&, &own = product] {
        const Caller& caller = shareAHandle ? products.front().caller : own.caller;
        for (int i = 0; i < 50; ++i) failures += caller.call(own.problem, own.operands) != 0;
      });
    }
    threads.clear();
    checkAll(products);
  }

  INFO("one handle on many streams");
  Caller& caller = products.front().caller;
  std::array<harness::Gpu, 64> streams;
  for (size_t i = 0; i < 8 * streams.size(); ++i) {
    const Product& product = products[i % products.size()];
    caller.use(streams.at(i % streams.size()).stream());
    failures += caller.call(product.problem, product.operands) != 0;
  }
  checkAll(products);
  CHECK(failures == 0);
}

TEST_CASE("memory nearly full", "[.]") {
  constexpr int64_t kSpare = 24 * kMiB;  // for the driver to load kernels into
  Product product(problemOf("bf16", Layout::tn, 4096, 2048, 4097));
  {
    std::vector<std::unique_ptr<void, decltype(&cudaFree)>> ballast;
    harness::DeviceBuffer spare(kSpare);
    for (int64_t bytes = freeDeviceBytes(); bytes >= kMiB;) {
      void* memory = nullptr;
      if (cudaMalloc(&memory, bytes) == cudaSuccess) {
        ballast.emplace_back(memory, cudaFree);
      } else {
        bytes /= 2;
      }
    }
    cudaGetLastError();
    spare = {};
    REQUIRE(product.multiply() == CUBLAS_STATUS_SUCCESS);
    CHECK(lastChoice().scratchBytes < kSpare);
    product.gpu.synchronize();
  }
  CHECK(product.faults() == "");
}

TEST_CASE("most SMs taken", "[.]") {
  std::deque<Product> products = variedProducts(4);
  // Loading a kernel would wait for the occupier.
  for (const Product& product : products) REQUIRE(product.multiply() == CUBLAS_STATUS_SUCCESS);
  checkAll(products);

  // A product that waited for those SMs would hang.
  const DeviceInfo& device = products.front().gpu.device();
  harness::whileHolding({device.smCount * 3 / 4, device.sharedBytesPerSm}, [&] {
    REQUIRE(products.front().multiply() == CUBLAS_STATUS_SUCCESS);
    products.front().gpu.synchronize();
    // A large cluster may have to wait for the room.
    for (const Product& product : products) REQUIRE(product.multiply() == CUBLAS_STATUS_SUCCESS);
  });
  checkAll(products);
}

TEST_CASE("a fork and an exit with work in flight", "[.]") {
  std::deque<Product> products = variedProducts(4);
  const auto multiplyAll = [&] {
    for (const Product& product : products) REQUIRE(product.multiply() == CUBLAS_STATUS_SUCCESS);
  };
  multiplyAll();
  const pid_t child = fork();
  if (child == 0) {
    // CUDA refuses to work here, so the call only has to come back.
    products.front().multiply();
    _exit(switchblasSetKernel(nullptr));
  }
  int status = -1;
  REQUIRE(waitpid(child, &status, 0) == child);
  REQUIRE(status == 0);
  checkAll(products);

  for (int i = 0; i < 100; ++i) multiplyAll();
  std::exit(0);
}

TEST_CASE("a million calls", "[.]") {
  constexpr int kShapes = 125'000;
  Product small(problemOf("bf16", Layout::tn, 256, 256, 256));
  Product deep(problemOf("f32", Layout::tn, 32, 32, 65536));
  int failures = 0;
  const auto makeCalls = [&](int callsPerShape) {
    std::mt19937 random(1);
    const float one = 1, zero = 0;
    const auto side = [&] { return 1 + static_cast<int>(random() % 128); };
    for (int shape = 0; shape < kShapes; ++shape) {
      const int m = side(), n = side(), k = side();
      for (int i = 0; i < callsPerShape; ++i) {
        failures += cublasSgemmEx(small.caller.handle(), CUBLAS_OP_T, CUBLAS_OP_N, m, n, k, &one,
                                  small.operands.a.data, CUDA_R_16BF, 256, small.operands.b.data,
                                  CUDA_R_16BF, 256, &zero, small.d(), CUDA_R_16BF, 256) != 0;
      }
      if (shape % 64 == 0) failures += deep.multiply() != 0;
    }
  };
  // The driver takes megabytes to load a kernel, which the last shape may be the first to need.
  makeCalls(1);
  const int64_t freeBefore = freeDeviceBytes();
  const int64_t usedBefore = usedHostBytes();
  makeCalls(7);
  CHECK(freeBefore - freeDeviceBytes() <= 4 * kMiB);
  CHECK(usedHostBytes() - usedBefore <= 4 * kMiB);
  CHECK(failures == 0);
  CHECK(deep.faults() == "");
}

TEST_CASE("The library holds up under hard conditions", "[api][hard]") {
  const std::string condition =
      GENERATE("threads and streams", "memory nearly full", "most SMs taken",
               "a fork and an exit with work in flight", "a million calls");
  const ShellResult result = hiddenTest(condition);
  CAPTURE(condition, result.output);
  CHECK(result.status == 0);
  CHECK(!result.has("FAILED"));
}

}  // namespace
}  // namespace switchblas::test
