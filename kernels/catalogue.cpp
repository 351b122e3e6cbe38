#include "kernels/catalogue.hpp"

#include "kernels/parts/launch.hpp"

namespace switchblas {

// shards.inc is generated from the list of families in kernels/CMakeLists.txt.
#define SWITCHBLAS_EACH_SHARD(append) void append(Catalogue&);
#include "shards.inc"
#undef SWITCHBLAS_EACH_SHARD

namespace {

// Never destroyed, because a program may multiply from its own exit handlers.
const Catalogue& catalogue() {
  static const Catalogue* const all = [] {
    auto* list = new Catalogue;
#define SWITCHBLAS_EACH_SHARD(append) append(*list);
#include "shards.inc"
#undef SWITCHBLAS_EACH_SHARD
    return list;
  }();
  return *all;
}

}  // namespace

std::span<const KernelSpec> kernelSpecs() { return catalogue().specs; }

const Kernel& kernelAt(int index) { return catalogue().kernels[static_cast<size_t>(index)]; }

}  // namespace switchblas
