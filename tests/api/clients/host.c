/* Reaches cuBLAS in the ways that frameworks do. Exits with the status of its one GEMM.
 *   host local|global PLUGIN MATH_MODE
 *   host by-handle CUBLAS 0 */
#define _GNU_SOURCE
#include <cublas_v2.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LOOK_UP(library, function) ((__typeof__(&function))dlsym(library, #function))

int multiply(int mathMode);

static int multiplyByHandle(void* cublas) {
  float x = 1;
  cublasHandle_t handle = NULL;
  /* From the program itself, the next dlsym is the first, unless a hook has moved the caller. */
  const int undisturbed = dlsym(RTLD_NEXT, "dlsym") == dlsym(RTLD_DEFAULT, "dlsym") &&
                          dlsym(cublas, "cublasDgemm_v2") == NULL && dlerror() != NULL;
  puts(undisturbed ? "other look-ups are undisturbed" : "other look-ups have changed");
  LOOK_UP(cublas, cublasCreate_v2)(&handle);
  return (int)LOOK_UP(cublas, cublasSgemm_v2)(handle, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, &x, &x, 1,
                                              &x, 1, &x, &x, 1);
}

int main(int argc, char** argv) {
  if (argc != 4) return EXIT_FAILURE;
  void* const library =
      dlopen(argv[2], RTLD_NOW | (strcmp(argv[1], "global") == 0 ? RTLD_GLOBAL : RTLD_LOCAL));
  if (library == NULL) {
    puts(dlerror());
    return EXIT_FAILURE;
  }
  if (strcmp(argv[1], "by-handle") == 0) return multiplyByHandle(library);
  return LOOK_UP(library, multiply)((int)strtol(argv[3], NULL, 10));
}
