// How much of the heap is in use.
#pragma once

#include <malloc.h>

#include <cstdint>

namespace switchblas::test {

inline int64_t usedHostBytes() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<int64_t>(heap.uordblks + heap.hblkhd);
}

}  // namespace switchblas::test
