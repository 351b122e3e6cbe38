/* What the adapter's Fortran routines share. It is preloaded into the reference BLAS tester, copies
 * each call's matrices to the GPU, calls the library, and copies the result back. */
#pragma once

#include <cublas_v2.h>

/* A leading dimension that fits any of the tester's matrices. */
enum { kAmpleLd = 1000 };

/* Ends the process unless `status` is 0. */
void require(int status, const char* action);

cublasHandle_t sharedHandle(void);

/* CUBLAS_OP_CONJG, which no routine takes, for an unknown letter. */
cublasOperation_t operationOf(const char* letter);

/* Null for no bytes. There are three slots. */
void* toDevice(int slot, const void* matrix, size_t bytes);
void toHost(void* matrix, const void* copy, size_t bytes);

/* Tells the tester. `routine` has six characters. */
void reportBadArgument(const char* routine, int position);
