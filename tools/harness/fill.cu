#include "tools/harness/any_element.cuh"
#include "tools/harness/fill.hpp"

namespace switchblas::harness {
namespace {

// In (0, 1].
__device__ double unit(uint64_t bits) { return static_cast<double>((bits >> 11) + 1) * 0x1p-53; }

__device__ double normal(uint64_t bits) {
  return sqrt(-2 * log(unit(bits))) * cospi(2 * unit(randomBits(bits)));
}

__device__ double integerWithin(int limit, uint64_t bits) {
  return static_cast<int>(__umulhi(static_cast<uint32_t>(bits), 2 * limit + 1)) - limit;
}

__device__ double draw(Distribution distribution, DataType type, uint64_t bits) {
  if (distribution == Distribution::smallIntegers) return integerWithin(2, bits);
  if (type == DataType::i8 || type == DataType::i32) return integerWithin(127, bits);
  if (distribution == Distribution::uniform) return 2 * unit(bits) - 1;
  if (distribution == Distribution::positive) return unit(bits);
  return normal(bits);
}

__global__ void fillMatrices(Matrix matrix, Extent extent, int64_t count, DataType type,
                             Distribution distribution, uint64_t seed) {
  const uint64_t firstKey = randomBits(seed);
  for (int64_t index = firstIndex(); index < count; index += indexStride()) {
    const Position at = positionOf(index, extent);
    void* address = addressOf(matrix, type, at);
    if (distribution == Distribution::nan) {
      setBytes(address, type, 0xff);
    } else {
      const uint64_t bits = randomBits(firstKey + index);
      store(address, type, draw(distribution, type, bits));
    }
  }
}

// Off the diagonal a whole line has a norm of about 2^-9.
__global__ void fillNearSigns(Matrix matrix, int64_t side, DataType type) {
  const double scale = 0x1p-8 / sqrt(static_cast<double>(side));
  for (int64_t index = firstIndex(); index < side * side; index += indexStride()) {
    const Position at = positionOf(index, {side, side});
    const double value = draw(Distribution::uniform, type, randomBits(index));
    store(addressOf(matrix, type, at), type,
          at.row == at.column ? copysign(1.0, value) : scale * value);
  }
}

__global__ void readAll(uint4* data, int64_t count) {
  uint32_t sum = 0;
  for (int64_t index = firstIndex(); index < count; index += indexStride()) {
    const uint4 words = __ldcg(data + index);
    sum += words.x ^ words.y ^ words.z ^ words.w;
  }
  // Hardly ever true, but it keeps the loads. Writing everywhere would leave L2 dirty.
  if (sum == 0x9E3779B9) data->x = sum;
}

}  // namespace

void fill(const Gpu& gpu, void* data, DataType type, int64_t count, Distribution distribution,
          uint64_t seed) {
  fill(gpu, {.data = data}, {count, 1}, 1, type, distribution, seed);
}

void fill(const Gpu& gpu, const Matrix& matrix, Extent extent, int64_t batch, DataType type,
          Distribution distribution, uint64_t seed) {
  const int64_t count = extent.rows * extent.columns * batch;
  fillMatrices<<<blocksFor(count), kThreads, 0, gpu.stream()>>>(matrix, extent, count, type,
                                                                distribution, seed);
  check(cudaGetLastError(), "filling memory");
}

void fillSteadyTriangle(const Gpu& gpu, const Matrix& matrix, int64_t side, DataType type) {
  fillNearSigns<<<blocksFor(side * side), kThreads, 0, gpu.stream()>>>(matrix, side, type);
  check(cudaGetLastError(), "filling a triangle");
}

void readThrough(const Gpu& gpu, const DeviceBuffer& buffer) {
  const int64_t count = buffer.bytes() / static_cast<int64_t>(sizeof(uint4));
  readAll<<<blocksFor(count), kThreads, 0, gpu.stream()>>>(buffer.data<uint4>(), count);
  check(cudaGetLastError(), "flushing L2");
}

}  // namespace switchblas::harness
