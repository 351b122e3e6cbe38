/* The static CUDA runtime has one thread-local variable of 4 KiB, aligned to 4 KiB. In a preloaded
 * library it would come out of the stack of every thread of the host program, and one with a small
 * stack could not start. cmake/CudartTls.cmake binds the runtime to the two names below instead,
 * which put the variable on the heap of each thread that uses it. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* Takes the variable's place in the library's own storage. Only its address is used. */
_Thread_local char standInForCudartTls;

static _Thread_local char* block;
static _Thread_local int wasSpared;
static pthread_key_t key;

/* The runtime's own destructors run in the same round as this one, and use the block. */
static void freeBlock(void* own) {
  wasSpared = !wasSpared;
  if (wasSpared) {
    pthread_setspecific(key, own);
  } else {
    free(own);
    block = NULL;
  }
}

static void createKey(void) { pthread_key_create(&key, freeBlock); }

char* __tls_get_addr(void* index);

/* Answers the runtime's calls of __tls_get_addr, for which compilers do not always align the stack.
 */
__attribute__((force_align_arg_pointer)) char* findCudartTls(void* index) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  if (block == NULL) {
    pthread_once(&once, createKey);
    block = aligned_alloc(SWITCHBLAS_CUDART_TLS_BYTES, SWITCHBLAS_CUDART_TLS_BYTES);
    if (block == NULL) abort(); /* as the loader would: there is no way to report it */
    memset(block, 0, SWITCHBLAS_CUDART_TLS_BYTES);
    pthread_setspecific(key, block);
  }
  return block + (__tls_get_addr(index) - &standInForCudartTls);
}
