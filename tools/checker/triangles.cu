#include "tools/checker/triangles.hpp"
#include "tools/harness/any_element.cuh"

namespace switchblas::checker {
namespace {

using namespace harness;

// In (0, 1].
__device__ double unitOf(uint64_t key) {
  return static_cast<double>((randomBits(key) >> 11) + 1) * 0x1p-53;
}

__device__ double signOf(int64_t line) { return unitOf(~line) < 0.5 ? -1 : 1; }

__device__ int gradeOf(int64_t line) { return static_cast<int>(randomBits(~line) % 21) - 10; }

__device__ double elementAt(Position at, int64_t side, Conditioning conditioning) {
  const double unit = unitOf(at.row + at.column * side);
  const auto length = static_cast<double>(side);
  if (conditioning == Conditioning::growing) {
    if (at.row == at.column) return 1 + unit / 8;
    return -40 * unit / length * signOf(at.row) * signOf(at.column);
  }
  if (at.row == at.column) return signOf(at.row) * (1 + unit);
  const double usual = (2 * unit - 1) / sqrt(length);
  return conditioning == Conditioning::good ? usual
                                            : ldexp(usual, gradeOf(at.row) - gradeOf(at.column));
}

__global__ void fillOneTriangle(Problem problem, Matrix t, Conditioning conditioning) {
  const int64_t side = problem.k;
  for (int64_t index = firstIndex(); index < side * side; index += indexStride()) {
    const Position at = positionOf(index, {side, side});
    const bool isRead = at.row == at.column
                            ? !problem.unitDiagonal
                            : (at.row > at.column) == (problem.triangle == Triangle::lower);
    if (!isRead) continue;
    store(addressOf(t, problem.input, at), problem.input, elementAt(at, side, conditioning));
  }
}

// `c` has a row for each part.
__global__ void setUncomputed(Problem problem, Matrix c, uint8_t byte) {
  const Extent extent = inParts(storedC(problem), problem);
  for (int64_t index = firstIndex(); index < extent.rows * extent.columns; index += indexStride()) {
    const Position at = positionOf(index, extent);
    if (isComputed(problem, at.row / partsOf(problem), at.column)) continue;
    setBytes(addressOf(c, problem.output, at), problem.output, byte);
  }
}

}  // namespace

void fillTriangle(const Gpu& gpu, const Problem& problem, const Matrix& t,
                  Conditioning conditioning) {
  fillOneTriangle<<<blocksFor(problem.k * problem.k), kThreads, 0, gpu.stream()>>>(problem, t,
                                                                                   conditioning);
  check(cudaGetLastError(), "filling a triangle");
}

void setOtherTriangle(const Gpu& gpu, const Problem& problem, const Matrix& c, uint8_t byte) {
  setUncomputed<<<blocksFor(problem.m * problem.n), kThreads, 0, gpu.stream()>>>(
      problem, inParts(c, problem), byte);
  check(cudaGetLastError(), "spoiling a triangle");
}

}  // namespace switchblas::checker
