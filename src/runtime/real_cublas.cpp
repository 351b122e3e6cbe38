#include "runtime/real_cublas.hpp"

#include <dlfcn.h>
#include <link.h>

#include <array>
#include <string>

namespace switchblas {
namespace {

// A copy that is already loaded comes first: the program's handles are valid in that one alone.
// `marker` is a function that only the real library has.
void* openLibrary(const std::string& stem, const char* marker) {
  Dl_info next{};
  if (void* symbol = dlsym(RTLD_NEXT, marker); symbol != nullptr && dladdr(symbol, &next) != 0) {
    if (void* library = dlopen(next.dli_fname, RTLD_LAZY | RTLD_NOLOAD)) return library;
  }
  // RTLD_NEXT misses a library that was opened with RTLD_LOCAL, and --as-needed may have dropped it
  // from the program altogether.
  const std::array names{stem + ".so.13", stem + ".so.12",
                         "/usr/local/cuda/lib64/" + stem + ".so.13"};
  for (const int mode : {RTLD_LAZY | RTLD_NOLOAD, RTLD_LAZY}) {
    for (const std::string& name : names) {
      if (void* library = dlopen(name.c_str(), mode)) return library;
    }
  }
  return nullptr;
}

void* libraryOf(std::string_view function) {
  if (function.starts_with("cublasLt")) {
    static void* const cublasLt = openLibrary("libcublasLt", "cublasLtGetCudartVersion");
    return cublasLt;
  }
  static void* const cublas = openLibrary("libcublas", "cublasGetCudartVersion");
  return cublas;
}

}  // namespace

void* findRealFunction(const char* name) {
  void* const library = libraryOf(name);
  void* const function = library == nullptr ? nullptr : dlsym(library, name);
  dlerror();  // our misses are not the program's
  return function;
}

bool isInsideCublas(void* address) {
  dl_find_object object;
  return _dl_find_object(address, &object) == 0 &&
         std::string_view(object.dlfo_link_map->l_name).find("/libcublas.so") != std::string::npos;
}

}  // namespace switchblas
