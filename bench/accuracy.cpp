// Prints the table of FP32 errors in docs/accuracy.md.
#include <cinttypes>
#include <cstdio>
#include <exception>

#include "tools/harness/accuracy_survey.hpp"

int main() try {
  using namespace switchblas::harness;
  const Gpu gpu;
  const std::vector<SurveyRow> rows = surveyAccuracy(gpu);
  std::printf(
      "%s, layout TN, %d sampled outputs. Each cell is the normwise error, then the worst\n",
      gpu.device().name.c_str(), Oracle::kSamples);
  std::puts("element's error over that element of \\|A\\|\\|B\\|.\n");
  std::puts("| Data | m = n | k | cuBLAS | Default | Native | The default's kernel |");
  std::puts("|---|--:|--:|---|---|---|---|");
  for (const SurveyRow& row : rows) {
    std::printf("| %s | %" PRId64 " | %" PRId64 " |", std::string(row.data).c_str(), row.problem.m,
                row.problem.k);
    for (const Error& error : {row.cublas, row.standard, row.native}) {
      std::printf(" %.1e, %.1e |", error.normwise, error.elementwise);
    }
    std::printf(" `%s` |\n", row.kernel.c_str());
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "switchblas_accuracy: %s\n", error.what());
  return 1;
}
