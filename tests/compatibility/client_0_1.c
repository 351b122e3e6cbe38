/* A client as it was compiled against release 0.1. It carries that header's layouts, so it must not
 * be edited: every later library has to run it. Usage: client_0_1 TABLE RECORDING */
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

typedef struct {
  size_t size;
  int transa, transb;
  int64_t m, n, k;
  int inputType, outputType, computeType;
  int64_t lda, ldb, ldc, batch;
  int fp8TypeB, fp8FastAccumulation;
} Problem;

typedef struct {
  size_t size;
  const char *kernel, *source, *reduction;
  int forwarded, tileM, tileN, tileK, stages, clusterM, clusterN, splitK;
  int64_t scratchBytes;
} Choice;

typedef struct {
  size_t size;
  const char *name, *family;
  int inputType, minSm, tileM, tileN, tileK, stages, clusterM, clusterN, threads, sharedBytes;
} Kernel;

typedef struct {
  size_t size;
  uint64_t served, forwarded, refused, byUserTable, agreed, differed, unchecked;
} Statistics;

const char* switchblasGetErrorMessage(void);
int switchblasGetChoice(const Problem* problem, const char* device, Choice* choice);
int switchblasGetKernel(int index, Kernel* kernel);
int switchblasGetStatistics(Statistics* statistics);
int switchblasLoadTable(const char* path);
int switchblasRecord(const char* path);

#define EXPECT(condition)                                                 \
  if (!(condition)) {                                                     \
    printf("failed: %s (%s)\n", #condition, switchblasGetErrorMessage()); \
    return 1;                                                             \
  }

int main(int argc, char** argv) {
  enum { kOpN = 0, kOpT = 1, kBf16 = 14, kCompute32F = 68 };
  const Problem problem = {sizeof problem, kOpT, kOpN, 4096, 16, 4096, kBf16, kBf16, kCompute32F};
  /* The second of each pair shows whether the library writes past the first. */
  Choice choices[2] = {{sizeof(Choice)}};
  Kernel kernels[2] = {{sizeof(Kernel)}};
  Statistics statistics[2] = {{sizeof(Statistics), 9, 9, 9, 9, 9, 9, 9}, {9}};
  choices[1].size = kernels[1].size = 9;

  EXPECT(argc == 3);
  EXPECT(switchblasLoadTable(argv[1]) == 0);
  EXPECT(switchblasRecord(argv[2]) == 0);
  EXPECT(switchblasGetChoice(&problem, "h100", choices) == 0);
  EXPECT(strcmp(choices->kernel, "sm80_general_bf16_32x8x1") == 0);
  EXPECT(strcmp(choices->source, "user_table") == 0);
  EXPECT(choices->tileM == 32 && choices->splitK == 1 && choices->scratchBytes == 0);
  EXPECT(switchblasGetKernel(0, kernels) == 0);
  EXPECT(strstr(kernels->name, kernels->family) != NULL && kernels->threads % 32 == 0);
  EXPECT(switchblasGetStatistics(statistics) == 0);
  EXPECT(statistics->served == 0 && statistics->unchecked == 0);
  EXPECT(choices[1].size == 9 && kernels[1].size == 9 && statistics[1].size == 9);
  return 0;
}
