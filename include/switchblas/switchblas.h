/* The query API of switchblas. Programs multiply through cuBLAS's own functions; this header only
 * lets them ask what the library does with those calls, and steer it.
 *
 * Every struct starts with its size, so that later releases can add fields:
 *
 *   switchblasChoice_t choice = {sizeof choice};
 *
 * All functions may be called from any thread. Strings that they return live as long as the
 * process, unless a comment says otherwise. A bad argument gives CUBLAS_STATUS_INVALID_VALUE, and
 * switchblasGetErrorMessage() says what was wrong with it. */
#ifndef SWITCHBLAS_SWITCHBLAS_H
#define SWITCHBLAS_SWITCHBLAS_H

#include <cublas_v2.h>
#include <stddef.h>
#include <stdint.h>

#define SWITCHBLAS_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

/* A call to cublasGemmStridedBatchedEx on well-aligned matrices, in the default math mode.
 * With FP8 inputs, a call to cublasLtMatmul. */
typedef struct switchblasProblem {
  size_t size;
  cublasOperation_t transa;
  cublasOperation_t transb;
  int64_t m;
  int64_t n;
  int64_t k;
  cudaDataType_t inputType; /* of A and B */
  cudaDataType_t outputType;
  cublasComputeType_t computeType;
  int64_t lda; /* 0 for a matrix without padding */
  int64_t ldb;
  int64_t ldc;
  int64_t batch;           /* 0 means 1 */
  cudaDataType_t fp8TypeB; /* where B's FP8 type is not A's; otherwise 0 */
  int fp8FastAccumulation; /* as CUBLASLT_MATMUL_DESC_FAST_ACCUM */
} switchblasProblem_t;

typedef struct switchblasChoice {
  size_t size;
  /* The kernel's name, "forwarded" if the call goes to cuBLAS, or "none" if it runs nothing. The
   * numbers below are 0 in both of those cases. */
  const char* kernel;
  /* "forced", "user_table", "table", "neighbour" or "model"; "rule" for the complex or grouped
   * kernel where no table chose it. Without a kernel, the reason. */
  const char* source;
  const char* reduction; /* "none", "cluster" or "two_pass" */
  int forwarded;
  int tileM;
  int tileN;
  int tileK;
  int stages;
  int clusterM;
  int clusterN;
  int splitK;
  int64_t scratchBytes;
  /* "direct", "f16_pair", "int8_residues", "complex", "grouped", "symmetric" or "trsm"; "none"
   * without a kernel. Where a method runs several products, the kernel and the numbers are those of
   * the first, but the scratch is the call's. */
  const char* method;
} switchblasChoice_t;

typedef struct switchblasKernel {
  size_t size;
  const char* name;
  const char* family;
  cudaDataType_t inputType; /* of A */
  int minSm;                /* 90 for compute capability 9.0 */
  int tileM;
  int tileN;
  int tileK;
  int stages;
  int clusterM;
  int clusterN;
  int threads;
  int sharedBytes;
} switchblasKernel_t;

/* Counts over all threads since the process began. A call with a bad argument is not counted. */
typedef struct switchblasStatistics {
  size_t size;
  uint64_t served;
  uint64_t forwarded;
  uint64_t refused;     /* neither served nor forwarded: these returned NOT_SUPPORTED */
  uint64_t byUserTable; /* the served calls that the user's table decided */
  /* Under SWITCHBLAS_VERIFY, the served calls that ran a kernel, by how they compared with cuBLAS.
   */
  uint64_t agreed;
  uint64_t differed;
  uint64_t unchecked;
} switchblasStatistics_t;

/* The calls of this process, over all its threads. A forked child starts with none. */
typedef struct switchblasSummary {
  size_t size;
  uint64_t served;
  uint64_t forwarded;
  /* The table of SWITCHBLAS_LOG=summary, for people to read; empty before the first call. Valid
   * until this thread asks again. */
  const char* text;
} switchblasSummary_t;

typedef enum switchblasFallback {
  SWITCHBLAS_FALLBACK_AUTO = 0, /* cuBLAS gets what no kernel covers, and what it does faster */
  SWITCHBLAS_FALLBACK_NEVER = 1 /* what no kernel covers returns CUBLAS_STATUS_NOT_SUPPORTED */
} switchblasFallback_t;

/* Such as "0.2.0". */
SWITCHBLAS_API const char* switchblasGetVersion(void);

/* Why this thread's latest failed switchblas* call failed. Valid until the next one fails. */
SWITCHBLAS_API const char* switchblasGetErrorMessage(void);

/* What `problem` would get under the current settings. `device` is a name such as "h100", which
 * needs no GPU, or NULL for the current CUDA device. */
SWITCHBLAS_API cublasStatus_t switchblasGetChoice(const switchblasProblem_t* problem,
                                                  const char* device, switchblasChoice_t* choice);

/* What this thread's latest valid call got. CUBLAS_STATUS_NOT_INITIALIZED before its first one. */
SWITCHBLAS_API cublasStatus_t switchblasGetLastChoice(switchblasChoice_t* choice);

SWITCHBLAS_API int switchblasGetKernelCount(void);
SWITCHBLAS_API cublasStatus_t switchblasGetKernel(int index, switchblasKernel_t* kernel);

SWITCHBLAS_API cublasStatus_t switchblasGetStatistics(switchblasStatistics_t* statistics);

/* Keeps a summary from now on, as SWITCHBLAS_LOG does from the start, but prints nothing. */
SWITCHBLAS_API void switchblasStartSummary(void);

/* CUBLAS_STATUS_NOT_INITIALIZED if no summary is kept. */
SWITCHBLAS_API cublasStatus_t switchblasGetSummary(switchblasSummary_t* summary);

/* The setters apply to all threads, and replace what the environment variable of the same name
 * said. One that fails changes nothing. */

/* As SWITCHBLAS_TABLE. NULL goes back to the shipped table alone. */
SWITCHBLAS_API cublasStatus_t switchblasLoadTable(const char* path);

/* As SWITCHBLAS_RECORD. NULL stops recording. */
SWITCHBLAS_API cublasStatus_t switchblasRecord(const char* path);

/* As SWITCHBLAS_KERNEL. NULL lets the library choose again. */
SWITCHBLAS_API cublasStatus_t switchblasSetKernel(const char* name);

/* As SWITCHBLAS_FALLBACK. */
SWITCHBLAS_API cublasStatus_t switchblasSetFallback(switchblasFallback_t fallback);

/* The calls of all threads go to cuBLAS, whatever the fallback mode, until each switchblasSuspend
 * has been matched by a switchblasResume. Neither overrides SWITCHBLAS_DISABLE. */
SWITCHBLAS_API cublasStatus_t switchblasSuspend(void);
SWITCHBLAS_API cublasStatus_t switchblasResume(void);

#ifdef __cplusplus
}
#endif

#endif /* SWITCHBLAS_SWITCHBLAS_H */
