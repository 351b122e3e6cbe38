// A complex product as a real one. With its parts interleaved, C is a real 2m x n matrix and op(B)
// a real 2k x n one. Each element of op(A) is expanded to the block [re -im; im re], in scratch
// memory, and one real product of 2m x n x 2k does the rest.
//
// Real kernels take real scalars. An alpha with an imaginary part is multiplied into the expansion,
// and such a beta into C beforehand.
#pragma once

#include <optional>

#include "core/complex_product.hpp"

namespace switchblas {

// The largest panel, and what it keeps in scratch memory, in this order.
struct ComplexLayout {
  Problem panel;
  int64_t bytesA = 0;
  int64_t bytesB = 0;      // 0 if B is read in place
  int64_t arrayBytes = 0;  // twice: pointer arrays to the copies of A and of B
  int64_t scalarBytes = 0;

  int64_t bytes() const { return bytesA + bytesB + 2 * arrayBytes + scalarBytes; }
};

// Leaves at least a quarter of the scratch limit to the real plan. Empty if no panel fits.
std::optional<ComplexLayout> layOutComplex(const ComplexProduct& product);

int64_t panelCount(const ComplexProduct& product, const ComplexLayout& layout);

// Panels must run in the order of their indices. `scratch` may be null, to learn the real problem.
ComplexPanel panelAt(const ComplexProduct& product, const ComplexLayout& layout, int64_t index,
                     void* scratch);

// The real problem whose plans suit every panel of its k: the largest sizes, and the least
// alignments.
Problem commonRealProblem(const ComplexProduct& product, const ComplexLayout& layout);

}  // namespace switchblas
