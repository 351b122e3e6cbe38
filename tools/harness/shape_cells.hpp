// A shape from its cells: m, n and k, and optionally suite and any other field of a Problem. There
// are short forms too. The types c32 and c64 make it complex, and take C in a layout. fp8_blk,
// fp8_vec and fp8_out set a mode of FP8. A range for n, as in 1..512, makes the batch groups.
// The operation herk is syrk with a conjugation, and a size that an operation implies may be empty.
#pragma once

#include "tools/harness/cells.hpp"
#include "tools/harness/shape.hpp"

namespace switchblas::harness {

using ShapeCells = Cells;

// Of the matrices that the cells describe: as in cuBLAS, or as in PyTorch. A Shape is column-major.
enum class Order : uint8_t { columnMajor, rowMajor };

// Throws std::runtime_error, naming the cell and what it should hold.
Shape parseShape(ShapeCells cells, Order order = Order::columnMajor);

}  // namespace switchblas::harness
