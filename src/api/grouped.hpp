// Checks a grouped call and translates it into batches with pointer arrays, one for each group.
#pragma once

#include "api/classic.hpp"

namespace switchblas {

// An array on the host, of int or, from the _64 entry points, of int64_t.
class Sizes {
 public:
  Sizes(const int* values) : narrow_(values) {}
  Sizes(const int64_t* values) : wide_(values) {}

  bool isNull() const { return narrow_ == nullptr && wide_ == nullptr; }
  int64_t operator[](int64_t index) const {
    return narrow_ != nullptr ? narrow_[index] : wide_[index];
  }

 private:
  const int* narrow_ = nullptr;
  const int64_t* wide_ = nullptr;
};

// The arrays of matrices are on the device, and list the groups' matrices one after the other. All
// others are on the host, with one element for each group.
struct GroupedRequest {
  const cublasOperation_t* transa;
  const cublasOperation_t* transb;
  Sizes m, n, k;
  const void* alpha;
  const void* a;
  Sizes lda;
  const void* b;
  Sizes ldb;
  const void* beta;
  const void* c;
  Sizes ldc;
  int64_t count;
  Sizes matrices;
  CallTypes types;
};

Outcome serve(ThreadState& thread, cublasHandle_t handle, const GroupedRequest& request);

}  // namespace switchblas
