// Calls in surroundings that the tables were not made in: a context of few SMs, code for another
// GPU, and a cuBLAS that refuses what we would leave to it.
#include <cuda.h>
#include <dlfcn.h>

#include <utility>

#include "tests/api/observe.hpp"
#include "tests/api/product.hpp"
#include "tests/api/shell.hpp"
#include "tests/api/user_table.hpp"

namespace switchblas::test {
namespace {

// The tests link no driver, since they must start without one.
#define DRIVER(function, ...)                    \
  REQUIRE(reinterpret_cast<decltype(&function)>( \
              dlsym(dlopen("libcuda.so.1", RTLD_NOW), #function))(__VA_ARGS__) == CUDA_SUCCESS)

// Of 16 SMs that may lie anywhere, or of those that a split leaves over.
CUgreenCtx greenContext(bool takesTheRest) {
  CUdevResource all, part, rest;
  unsigned parts = 1;
  DRIVER(cuDeviceGetDevResource, 0, &all, CU_DEV_RESOURCE_TYPE_SM);
  DRIVER(cuDevSmResourceSplitByCount, &part, &parts, &all, &rest,
         takesTheRest ? 0 : CU_DEV_SM_RESOURCE_SPLIT_IGNORE_SM_COSCHEDULING,
         takesTheRest ? (all.sm.smCount - 8) / 8 * 8 : 16);
  CUdevResourceDesc description = nullptr;
  DRIVER(cuDevResourceGenerateDesc, &description, takesTheRest ? &rest : &part, 1);
  CUgreenCtx context = nullptr;
  DRIVER(cuGreenCtxCreate, &context, description, 0, CU_GREEN_CTX_DEFAULT_STREAM);
  return context;
}

TEST_CASE("A context with no room for a cluster gets a plan without", "[api][surroundings]") {
  const OwnKernelsOnly ownKernels;
  Product product(problemOf("f32", Layout::tn, 768, 32, 3072));
  const OneRow row(product, "sm80_mma_f32x3_tn_32x32x64_s4_w1x2x4", {0, 8, Reduction::cluster}, 1);
  CUgreenCtx green = greenContext(GENERATE(false, true));
  CUstream stream = nullptr;
  DRIVER(cuGreenCtxStreamCreate, &stream, green, CU_STREAM_NON_BLOCKING, 0);
  CUcontext context = nullptr;
  DRIVER(cuCtxFromGreenCtx, &context, green);
  const bool isCurrent = GENERATE(false, true);
  const bool isCaptured = GENERATE(false, true);
  CAPTURE(isCurrent, isCaptured);

  product.caller.use(stream);
  for (int call = 0; call < 2; ++call) {
    if (isCurrent) DRIVER(cuCtxSetCurrent, context);
    if (isCaptured) REQUIRE(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal) == 0);
    CHECK(product.multiply() == CUBLAS_STATUS_SUCCESS);
    if (isCaptured) {
      cudaGraph_t graph = nullptr;
      cudaGraphExec_t instance = nullptr;
      REQUIRE(cudaStreamEndCapture(stream, &graph) == cudaSuccess);
      REQUIRE(cudaGraphInstantiate(&instance, graph) == cudaSuccess);
      CHECK(cudaGraphLaunch(instance, stream) == cudaSuccess);
      cudaGraphExecDestroy(instance);
      cudaGraphDestroy(graph);
    }
    REQUIRE(cudaStreamSynchronize(stream) == cudaSuccess);
    REQUIRE(cudaSetDevice(product.gpu.device().ordinal) == cudaSuccess);
    CHECK(lastChoice().reduction != std::string("cluster"));
    CHECK(product.faults() == "");
  }

  // The whole GPU has lost nothing by it.
  product.caller.use(product.gpu.stream());
  CHECK(product.multiply() == CUBLAS_STATUS_SUCCESS);
  CHECK(lastChoice().reduction == std::string("cluster"));
  CHECK(product.faults() == "");
}

// Hidden, because it needs the setting from its start. One type, since compiling PTX is slow.
TEST_CASE("code for another GPU", "[.]") {
  for (const Problem& problem :
       {problemOf("f64", Layout::tn, 768, 32, 3072), problemOf("f64", Layout::tn, 64, 64, 8192),
        problemOf("f64", Layout::tn, 512, 1, 8192),
        problemOf("f64", Layout::tn, 1024, 1024, 512)}) {
    Product product(problem);
    REQUIRE(product.gpu.device().codeSm() == 80);
    for (int call = 0; call < 3; ++call) REQUIRE(product.multiply() == CUBLAS_STATUS_SUCCESS);
    CAPTURE(toString(problem), lastChoice().kernel);
    CHECK(lastChoice().reduction != std::string("cluster"));
    CHECK(product.faults() == "");
  }
}

TEST_CASE("A handle's SM count target bounds the grid", "[api][surroundings]") {
  const OwnKernelsOnly ownKernels;
  Product product(problemOf(GENERATE("bf16", "f32"), Layout::tn, 4096, 4096, 1024));
  const int target = GENERATE(3, 66, 100);
  REQUIRE(cublasSetSmCountTarget(product.caller.handle(), target) == CUBLAS_STATUS_SUCCESS);
  REQUIRE(product.multiply() == CUBLAS_STATUS_SUCCESS);
  CHECK(product.faults() == "");

  cudaGraph_t graph = nullptr;
  REQUIRE(cudaStreamBeginCapture(product.gpu.stream(), cudaStreamCaptureModeGlobal) == 0);
  CHECK(product.multiply() == CUBLAS_STATUS_SUCCESS);
  REQUIRE(cudaStreamEndCapture(product.gpu.stream(), &graph) == 0);
  size_t count = 0;
  REQUIRE(cudaGraphGetNodes(graph, nullptr, &count) == 0);
  std::vector<cudaGraphNode_t> nodes(count);
  REQUIRE(cudaGraphGetNodes(graph, nodes.data(), &count) == 0);
  // The product has the most shared memory. A pass before it has short blocks, which hold no SM.
  CUDA_KERNEL_NODE_PARAMS ofProduct{};
  for (cudaGraphNode_t node : nodes) {
    CUDA_KERNEL_NODE_PARAMS launch{};
    DRIVER(cuGraphKernelNodeGetParams_v2, node, &launch);
    if (launch.sharedMemBytes > ofProduct.sharedMemBytes) ofProduct = launch;
  }
  CHECK(ofProduct.gridDimX > 0);
  CHECK(std::cmp_less_equal(ofProduct.gridDimX, target));
  cudaGraphDestroy(graph);
}

TEST_CASE("PTX for sm_80 gets no plan that needs Hopper", "[api][surroundings][ptx]") {
  const ShellResult result = hiddenTest(
      "code for another GPU", "CUDA_FORCE_PTX_JIT=1 LD_PRELOAD=$MOCKS/empty/libcublas.so.13");
  INFO(result.output);
  CHECK(result.status == 0);
}

TEST_CASE("What cuBLAS would refuse is not forwarded for speed", "[api][surroundings]") {
  const auto isServed = [](Product& product, Entry entry) {
    const std::string general =
        "sm80_general_" + std::string(nameOf(product.problem.input)) + "_32x8x1";
    const OneRow slow(product, general, {}, 2);
    REQUIRE(product.multiply({entry}) == CUBLAS_STATUS_SUCCESS);
    CHECK(product.faults() == "");
    return lastChoice().forwarded == 0;
  };
  Product product(problemOf("f32", Layout::tn, 64, 64, 64));
  CHECK_FALSE(isServed(product, Entry::lt));
  const Matrix bias = product.make({64, 1}, DataType::bf16, harness::Distribution::smallIntegers);
  product.operands.bias = {bias.data, 0, DataType::bf16};
  CHECK(isServed(product, Entry::lt));

  Product inRows(problemOf("bf16", Layout::tn, 64, 64, 64));
  inRows.operands.bias = {bias.data, 0, DataType::bf16, true};
  CHECK(isServed(inRows, Entry::ltRows));

  // No rule of ours knows this one.
  Product unaligned(problemOf("fp8", Layout::tn, 63, 61, 59));
  REQUIRE(unaligned.multiply({.entry = Entry::lt, .toCublas = true}) != CUBLAS_STATUS_SUCCESS);
  const uint64_t forwarded = statisticsNow().forwarded;
  CHECK(isServed(unaligned, Entry::lt));
  CHECK(statisticsNow().forwarded == forwarded);
}

}  // namespace
}  // namespace switchblas::test
