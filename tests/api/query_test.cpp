// The query API on a described device.
#include <fstream>

#include "kernels/catalogue.hpp"
#include "runtime/cublas/later_names.h"
#include "tests/api/observe.hpp"
#include "tests/api/shell.hpp"
#include "tests/support/temporary_folder.hpp"

namespace switchblas::test {
namespace {

switchblasProblem_t decodeProblem() {
  return {sizeof(switchblasProblem_t),
          CUBLAS_OP_T,
          CUBLAS_OP_N,
          4096,
          16,
          4096,
          CUDA_R_16BF,
          CUDA_R_16BF,
          CUBLAS_COMPUTE_32F};
}

switchblasChoice_t choiceFor(const switchblasProblem_t& problem, const char* device = "h100") {
  switchblasChoice_t choice{sizeof choice};
  REQUIRE(switchblasGetChoice(&problem, device, &choice) == CUBLAS_STATUS_SUCCESS);
  return choice;
}

bool failsNaming(cublasStatus_t status, std::string_view cause) {
  const std::string message = switchblasGetErrorMessage();
  UNSCOPED_INFO(message);
  return status == CUBLAS_STATUS_INVALID_VALUE && message.find(cause) != std::string::npos;
}

// Hidden, because it needs the setting from its start. The next test gives it that.
TEST_CASE("under an override of TF32", "[.]") {
  const OwnKernelsOnly ownKernels;
  switchblasProblem_t problem = decodeProblem();
  problem.n = problem.m;
  problem.inputType = problem.outputType = CUDA_R_32F;
  CHECK(std::string_view(choiceFor(problem).kernel).find("_tf32_") != std::string::npos);
  problem.computeType = CUBLAS_COMPUTE_32F_EMULATED_16BFX9;
  CHECK(std::string_view(choiceFor(problem).kernel).find("_f32x") != std::string::npos);
}

TEST_CASE("NVIDIA_TF32_OVERRIDE leaves emulated FP32 its accuracy", "[api]") {
  const ShellResult result =
      shell("NVIDIA_TF32_OVERRIDE=1 $BIN/switchblas_tests 'under an override of TF32'");
  INFO(result.output);
  CHECK(result.has("All tests passed"));
}

TEST_CASE("The kernel list is the catalogue", "[api]") {
  REQUIRE(switchblasGetKernelCount() == std::ssize(kernelSpecs()));
  switchblasKernel_t kernel{sizeof kernel};
  int index = 0;
  for (const KernelSpec& spec : kernelSpecs()) {
    REQUIRE(switchblasGetKernel(index++, &kernel) == CUBLAS_STATUS_SUCCESS);
    CHECK(kernel.name == spec.name);
    CHECK(kernel.family == std::string(spec.family));
    CHECK(kernel.tileK == spec.tile.k);
  }
  CHECK(failsNaming(switchblasGetKernel(index, &kernel), "index"));
}

TEST_CASE_METHOD(OwnKernelsOnly, "An FP8 problem names the types of A and of B", "[api]") {
  switchblasProblem_t problem = decodeProblem();
  problem.inputType = CUDA_R_8F_E5M2;
  CHECK(choiceFor(problem).kernel == std::string("none"));
  problem.fp8TypeB = CUDA_R_8F_E4M3;
  CHECK(std::string(choiceFor(problem).kernel).find("_e5m2_e4m3_") != std::string::npos);
}

TEST_CASE_METHOD(OwnKernelsOnly, "A forced kernel is chosen until it is released", "[api]") {
  const auto specs = kernelSpecs();
  const auto general = std::ranges::find_if(
      specs, [](const KernelSpec& spec) { return spec.universal && spec.input == DataType::bf16; });
  REQUIRE(switchblasSetKernel(general->name.c_str()) == CUBLAS_STATUS_SUCCESS);
  CHECK(failsNaming(switchblasSetKernel("sm90_gone"), "sm90_gone"));
  const switchblasChoice_t forced = choiceFor(decodeProblem());
  CHECK(forced.kernel == general->name);
  CHECK(forced.source == std::string("forced"));
  CHECK(forced.splitK == 1);

  REQUIRE(switchblasSetKernel(nullptr) == CUBLAS_STATUS_SUCCESS);
  CHECK(choiceFor(decodeProblem()).source != std::string("forced"));
}

TEST_CASE_METHOD(OwnKernelsOnly, "One contiguous row gets the kernel of its transpose", "[api]") {
  switchblasProblem_t column = decodeProblem();
  column.n = 1;
  column.k = 4097;
  switchblasProblem_t row = column;
  std::swap(row.m, row.n);
  row.transa = CUBLAS_OP_N;
  CHECK(choiceFor(row).kernel == std::string(choiceFor(column).kernel));
  row.ldc = 8;
  CHECK(std::string(choiceFor(row).kernel).find("_tn_") == std::string::npos);
}

TEST_CASE("A choice says when a call would be forwarded, and why", "[api]") {
  switchblasProblem_t problem = decodeProblem();
  CHECK(choiceFor(problem, "a10").forwarded == 1);
  problem.inputType = problem.outputType = CUDA_C_16F;
  const switchblasChoice_t choice = choiceFor(problem);
  CHECK(choice.kernel == std::string("forwarded"));
  CHECK(choice.source == std::string("types that no kernel covers"));

  const OwnKernelsOnly never;
  CHECK(choiceFor(problem).kernel == std::string("none"));
  CHECK(choiceFor(decodeProblem(), "a10").forwarded == 0);
}

TEST_CASE("A complex problem gets a real kernel, or a thin one if it is a vector",
          "[api][complex]") {
  switchblasProblem_t problem = decodeProblem();
  problem.inputType = problem.outputType = CUDA_C_32F;
  CHECK(choiceFor(problem).forwarded == 1);

  const OwnKernelsOnly never;
  CHECK(std::string(choiceFor(problem).kernel).find("_f32") != std::string::npos);
  CHECK(choiceFor(problem).method == std::string("complex"));
  CHECK(choiceFor(decodeProblem()).method == std::string("direct"));
  problem.n = 1;
  CHECK(choiceFor(problem).kernel == std::string("sm80_thin_c32_8x1x256"));
  problem.computeType = CUBLAS_COMPUTE_64F;
  CHECK(choiceFor(problem).kernel == std::string("none"));
}

TEST_CASE("Structs may grow, but not shrink", "[api]") {
  const switchblasProblem_t problem = decodeProblem();
  struct {
    switchblasChoice_t choice{sizeof(switchblasChoice_t) + sizeof(int64_t)};
    int64_t later = 7;
  } grown;
  REQUIRE(switchblasGetChoice(&problem, "H200", &grown.choice) == CUBLAS_STATUS_SUCCESS);
  CHECK(grown.choice.size == sizeof grown);
  CHECK(grown.later == 7);
  switchblasChoice_t ofFirstRelease{.size = offsetof(switchblasChoice_t, method), .method = "kept"};
  REQUIRE(switchblasGetChoice(&problem, "h100", &ofFirstRelease) == CUBLAS_STATUS_SUCCESS);
  CHECK(ofFirstRelease.method == std::string("kept"));
  switchblasChoice_t unsized{};
  CHECK(failsNaming(switchblasGetChoice(&problem, "h100", &unsized), "size"));
}

TEST_CASE("Suspensions nest, and forward even where that is forbidden", "[api]") {
  const OwnKernelsOnly ownKernelsOnly;
  const auto isForwarded = [] {
    const switchblasProblem_t problem = decodeProblem();
    switchblasChoice_t choice{sizeof choice};
    return switchblasGetChoice(&problem, "h100", &choice) == 0 && choice.forwarded == 1;
  };
  CHECK(switchblasSuspend() == CUBLAS_STATUS_SUCCESS);
  CHECK(switchblasSuspend() == CUBLAS_STATUS_SUCCESS);
  CHECK(switchblasResume() == CUBLAS_STATUS_SUCCESS);
  CHECK(isForwarded());
  CHECK(switchblasResume() == CUBLAS_STATUS_SUCCESS);
  CHECK(failsNaming(switchblasResume(), "not suspended"));
  CHECK(!isForwarded());
}

TEST_CASE("Bad queries name their cause, and damage nothing", "[api]") {
  switchblasProblem_t problem = decodeProblem();
  switchblasChoice_t choice{sizeof choice};
  CHECK(failsNaming(switchblasGetChoice(&problem, "h1000", &choice), "h1000"));
  CHECK(failsNaming(switchblasGetChoice(nullptr, "h100", &choice), "null"));
  problem.lda = 4095;
  CHECK(failsNaming(switchblasGetChoice(&problem, "h100", &choice), "lda"));

  const TemporaryFolder folder;
  const std::string notes = folder / "notes.txt";
  std::ofstream(notes) << "precious";
  CHECK(failsNaming(switchblasLoadTable(notes.c_str()), notes));
  CHECK(failsNaming(switchblasRecord(notes.c_str()), notes));
  CHECK(std::filesystem::file_size(notes) == 8);
}

}  // namespace
}  // namespace switchblas::test
