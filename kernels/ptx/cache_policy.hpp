// How long L2 keeps the lines of a load. The host picks one, and tma.cuh passes it on.
#pragma once

#include <cstdint>

namespace switchblas::ptx {

// What createpolicy.fractional makes for a fraction of 1.
enum class CachePolicy : uint64_t { normal = 0x1000000000000000, evictFirst = 0x12F0000000000000 };

}  // namespace switchblas::ptx
