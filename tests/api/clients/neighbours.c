/* A host of plugins that each bring their own cuBLAS, and of a thread with the smallest stack.
 *   neighbours local|global|controls PLUGIN...
 *   neighbours by-handle CUBLAS...
 *   neighbours thread */
#define _GNU_SOURCE
#include <cublas_v2.h>
#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define LOOK_UP(library, function) ((__typeof__(&function))dlsym(library, #function))

void useEverything(int* bitCount);

static void* nothing(void* argument) { return argument; }

static int startSmallThread(void) {
  pthread_attr_t attributes;
  pthread_t thread;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN);
  const int error = pthread_create(&thread, &attributes, nothing, NULL);
  return error != 0 ? error : pthread_join(thread, NULL);
}

static void useByHandle(void* cublas) {
  cublasHandle_t handle = NULL;
  LOOK_UP(cublas, cublasCreate_v2)(&handle);
  LOOK_UP(cublas, cublasSscal_v2)(handle, 0, NULL, NULL, 1);
}

int main(int argc, char** argv) {
  if (argc == 2) return startSmallThread();
  if (argc < 3 || argc > 4) return EXIT_FAILURE;
  void* libraries[2];
  const int count = argc - 2;
  for (int i = 0; i < count; ++i) {
    const int scope = strcmp(argv[1], "global") == 0 ? RTLD_GLOBAL : RTLD_LOCAL;
    libraries[i] = dlopen(argv[2 + i], RTLD_NOW | scope);
    if (libraries[i] == NULL) return EXIT_FAILURE;
  }
  int bitCount = 0;
  for (int i = 0; i < 2 * count; ++i) {
    if (strcmp(argv[1], "by-handle") == 0) {
      useByHandle(libraries[i % count]);
    } else {
      LOOK_UP(libraries[i % count], useEverything)
      (strcmp(argv[1], "controls") == 0 ? &bitCount : NULL);
    }
  }
  return EXIT_SUCCESS;
}
