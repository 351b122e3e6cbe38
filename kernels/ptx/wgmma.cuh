// Warpgroup matrix instructions of sm_90a. One multiplies 64 rows by N columns by 32 bytes of k.
#pragma once

#include "core/data_type.hpp"
#include "kernels/ptx/grid.cuh"
#include "kernels/ptx/registers.cuh"

namespace switchblas::ptx {

// run<Form>(acc, a, b, add) starts acc = a b + (add ? acc : 0). `b` is a descriptor, and `a` is a
// descriptor or a fragment in registers. AccumulatorLayout says where `acc` lies in the result.
template <int N>
struct Wgmma;

#include "wgmma_widths.inc"

// Forms: the text of an instruction's types and of its trailing options. f32 stands for TF32.
template <DataType kInput>
struct WgmmaTypes;
template <>
struct WgmmaTypes<DataType::f16> {
  static constexpr char kTypes[] = "k16.f32.f16.f16";
};
template <>
struct WgmmaTypes<DataType::bf16> {
  static constexpr char kTypes[] = "k16.f32.bf16.bf16";
};
template <>
struct WgmmaTypes<DataType::f32> {
  static constexpr char kTypes[] = "k8.f32.tf32.tf32";
};
template <>
struct WgmmaTypes<DataType::i8> {
  static constexpr char kTypes[] = "k32.s32.s8.s8";
};
template <>
struct WgmmaTypes<DataType::e4m3> {
  static constexpr char kTypes[] = "k32.f32.e4m3.e4m3";
};
template <>
struct WgmmaTypes<DataType::e4m3E5m2> {
  static constexpr char kTypes[] = "k32.f32.e4m3.e5m2";
};
template <>
struct WgmmaTypes<DataType::e5m2E4m3> {
  static constexpr char kTypes[] = "k32.f32.e5m2.e4m3";
};

// Only 16-bit operands can be other than k-major, and only their instructions say which they are.
template <DataType kInput>
struct KMajorForm : WgmmaTypes<kInput> {
  static constexpr char kOptions[] = ", 1, 1";
};
template <DataType kInput, bool kMajorA, bool kMajorB>
struct AnyMajorForm : WgmmaTypes<kInput> {
  static constexpr char kOptions[] = {',',           '1', ',',           '1', ',',
                                      '1' - kMajorA, ',', '1' - kMajorB, 0};
};
struct Bf16RegisterForm : WgmmaTypes<DataType::bf16> {
  static constexpr char kOptions[] = ", 1, 1, 0";
};

// Describes swizzled lines of 128 bytes in shared memory. An operand that is not k-major has
// `stripBytes` between its strips of 64 rows.
__device__ inline uint64_t matrixDescriptor(uint32_t address, uint32_t stripBytes = 16) {
  constexpr uint64_t kSwizzle = 1;
  constexpr uint64_t kEightLines = uint64_t{8} * 128;
  return kSwizzle << 62 | kEightLines >> 4 << 32 |
         (stripBytes >> 4 << 16 | (address & 0x3ffff) >> 4);
}

// Describes a k-major operand without a swizzle: 16 bytes of k for row after row. withHalvesAt()
// must add where the other 16 bytes are.
__device__ inline uint64_t unswizzledDescriptor(uint32_t address, uint64_t eightRowsBytes = 128) {
  return eightRowsBytes >> 4 << 32 | (address & 0x3ffff) >> 4;
}

// Moves such a descriptor to the rows at offset `first`, which go on at the later offset `second`.
__device__ inline uint64_t withHalvesAt(uint64_t descriptor, uint32_t first, uint32_t second) {
  const uint32_t added = (second - first) >> 4 << 16 | first >> 4;
  return (descriptor & 0xffffffff00000000) | (static_cast<uint32_t>(descriptor) + added);
}

__device__ inline uint64_t advanceDescriptor(uint64_t descriptor, uint32_t bytes) {
  return (descriptor & 0xffffffff00000000) | (static_cast<uint32_t>(descriptor) + (bytes >> 4));
}

// advanceDescriptor() by `count` strides, without its shift.
template <uint32_t kStrideBytes>
__device__ uint64_t strideDescriptor(uint64_t descriptor, uint32_t count) {
  static_assert(kStrideBytes % 16 == 0);
  const uint32_t added = count * (kStrideBytes >> 4);
  return (descriptor & 0xffffffff00000000) | (static_cast<uint32_t>(descriptor) + added);
}

__device__ inline void beginWgmmas() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }

__device__ inline void commitWgmmas() {
  asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

// Waits until at most kPending committed groups are still running.
template <int kPending>
__device__ void awaitWgmmas() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(kPending) : "memory");
}

}  // namespace switchblas::ptx
