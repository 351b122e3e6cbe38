#include "runtime/cublas/real_cublas.hpp"

#include <dlfcn.h>
#include <link.h>

#include <array>
#include <cstdlib>
#include <string_view>

namespace switchblas {
namespace {

using Names = std::array<const char*, 3>;

constexpr Names kCublas{"libcublas.so.13", "libcublas.so.12",
                        "/usr/local/cuda/lib64/libcublas.so.13"};
constexpr Names kCublasLt{"libcublasLt.so.13", "libcublasLt.so.12",
                          "/usr/local/cuda/lib64/libcublasLt.so.13"};

void* openFirstOf(const Names& names, int mode) {
  for (const char* name : names) {
    if (void* library = dlopen(name, mode)) return library;
  }
  return nullptr;
}

// Not one of the Settings: those can change, and a process must keep to one kind of handle.
bool mayLoadCublas() {
  const char* const value = std::getenv("SWITCHBLAS_LOAD_CUBLAS");
  return value == nullptr || std::string_view(value) != "0";
}

// A copy that is already loaded comes first: the program's handles are valid in that one alone.
// `marker` is a function that only the real library has.
void* openLibrary(const Names& names, const char* marker) {
  Dl_info next{};
  if (void* symbol = dlsym(RTLD_NEXT, marker); symbol != nullptr && dladdr(symbol, &next) != 0) {
    if (void* library = dlopen(next.dli_fname, RTLD_LAZY | RTLD_NOLOAD)) return library;
  }
  // RTLD_NEXT misses a library that comes before ours, or was opened with RTLD_LOCAL.
  if (void* library = openFirstOf(names, RTLD_LAZY | RTLD_NOLOAD)) return library;
  // --as-needed may have dropped it from the program altogether.
  return mayLoadCublas() ? openFirstOf(names, RTLD_LAZY) : nullptr;
}

void* libraryOf(std::string_view function) {
  if (function.starts_with("cublasLt")) {
    static void* const cublasLt = openLibrary(kCublasLt, "cublasLtGetCudartVersion");
    return cublasLt;
  }
  static void* const cublas = openLibrary(kCublas, "cublasGetCudartVersion");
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
         std::string_view(object.dlfo_link_map->l_name).find("/libcublas.so") !=
             std::string_view::npos;
}

}  // namespace switchblas
