#include "core/kernel_spec.hpp"

#include "core/names.hpp"

namespace switchblas {
namespace {

constexpr std::array<std::string_view, 8> kArithmeticNames{
    "cuda_core", "tensor", "tf32", "split_bf16", "fast_sums", "residues", "f16_pair", "f16_scaled"};

std::string_view typeLabel(const KernelSpec& spec) {
  if (spec.form == Form::complex) return spec.input == DataType::f32 ? "c32" : "c64";
  if (roundsToTf32(spec.arithmetic)) return "tf32";
  if (spec.arithmetic == Arithmetic::f16Pair) return "f32x2";
  return spec.arithmetic == Arithmetic::splitBf16 ? "f32x3" : nameOf(spec.input);
}

std::string kernelName(const KernelSpec& spec, std::string_view suffix) {
  std::string name = "sm" + std::to_string(spec.minSm);
  const auto add = [&name](std::string_view part) { name.append("_").append(part); };
  add(spec.family);
  add(typeLabel(spec));
  if (spec.arithmetic == Arithmetic::fastSums) add("fast");
  if (spec.layout) {
    add(std::string{transposesA(*spec.layout) ? 't' : 'n', transposesB(*spec.layout) ? 't' : 'n'});
  }
  add(std::to_string(spec.tile.m) + "x" + std::to_string(spec.tile.n) + "x" +
      std::to_string(spec.tile.k));
  if (spec.stages > 1) name.append("_s").append(std::to_string(spec.stages));
  if (spec.cluster.size() > 1) name.append("_c").append(std::to_string(spec.cluster.m));
  if (spec.cluster.n > 1) name.append("x").append(std::to_string(spec.cluster.n));
  if (!suffix.empty()) add(suffix);
  return name;
}

}  // namespace

KernelSpec named(KernelSpec spec, std::string_view suffix) {
  KernelSpec twin = spec;
  if (twin.input == DataType::f16) twin.input = DataType::bf16;
  spec.name = kernelName(spec, suffix);
  spec.twinName = kernelName(twin, suffix);
  return spec;
}

std::optional<int> findKernel(std::span<const KernelSpec> specs, std::string_view name) {
  const auto found = std::ranges::find(specs, name, &KernelSpec::name);
  if (found == specs.end()) return std::nullopt;
  return static_cast<int>(found - specs.begin());
}

int residentBlocks(const KernelSpec& spec, const DeviceInfo& device) {
  return std::min(spec.blocksPerSm,
                  device.sharedBytesPerSm / (spec.sharedBytes + kReservedSharedBytes));
}

std::string_view nameOf(Arithmetic arithmetic) {
  return kArithmeticNames.at(static_cast<size_t>(arithmetic));
}

}  // namespace switchblas
