// `switchblas kernels`: lists the catalogue. It needs no GPU.
#include <fmt/format.h>
#include <fnmatch.h>

#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include "kernels/catalogue.hpp"
#include "methods/methods.hpp"
#include "tools/cli/options.hpp"

namespace switchblas::cli {
namespace {

struct KernelsOptions {
  std::string pattern;
  bool json = false;
};

nlohmann::ordered_json jsonOf(const KernelSpec& spec) {
  using Json = nlohmann::ordered_json;
  const bool anyLaterSm = spec.maxSm == KernelSpec{}.maxSm;
  return {{"name", spec.name},
          {"family", spec.family},
          {"min_sm", spec.minSm},
          {"max_sm", anyLaterSm ? Json() : Json(spec.maxSm)},
          {"input", nameOf(spec.input)},
          {"arithmetic", nameOf(spec.arithmetic)},
          {"layout", spec.layout ? nameOf(*spec.layout) : "any"},
          {"tile", {spec.tile.m, spec.tile.n, spec.tile.k}},
          {"stages", spec.stages},
          {"cluster", {spec.cluster.m, spec.cluster.n}},
          {"threads", spec.threads},
          {"shared_bytes", spec.sharedBytes},
          {"blocks_per_sm", spec.blocksPerSm},
          {"size_limits", {spec.limits.m, spec.limits.n, spec.limits.k}},
          {"tiles_per_block", spec.tilesPerBlock},
          {"persistent", spec.persistent},
          {"needs_alignment", spec.needsAlignment},
          {"splits_k", spec.splitsK},
          {"reduces_in_cluster", spec.reducesInCluster},
          {"universal", spec.universal},
          {"method", nameOf(methodOf(spec))}};
}

std::string traitsOf(const KernelSpec& spec) {
  std::string traits;
  const auto add = [&traits](bool has, const std::string& trait) {
    if (has) traits += (traits.empty() ? "" : ", ") + trait;
  };
  add(spec.solves, "diagonal blocks of TRSM");
  add(spec.persistent, "persistent");
  add(spec.needsAlignment,
      isPacked(spec.arithmetic) ? "packs both operands" : "repacks odd operands");
  add(spec.splitsK, "split-K");
  add(spec.reducesInCluster, "cluster reduction");
  add(spec.tilesPerBlock > 1, fmt::format("{} tiles a block", spec.tilesPerBlock));
  if (spec.form == Form::complex && !spec.universal) {
    const auto [m, n, k] = spec.limits;
    for (const auto& [side, limit] : {std::pair{'m', m}, {'n', n}, {'k', k}}) {
      add(limit < kMaxIndex, fmt::format("{} up to {}", side, limit));
    }
  }
  add(spec.universal, "any problem");
  return traits;
}

void printTable(const std::vector<KernelSpec>& specs) {
  size_t width = 0;
  for (const KernelSpec& spec : specs) width = std::max(width, spec.name.size());
  fmt::print("{:<{}}  threads  shared KiB  traits\n", "name", width);
  for (const KernelSpec& spec : specs) {
    fmt::print("{:<{}}  {:7}  {:10.1f}  {}\n", spec.name, width, spec.threads,
               spec.sharedBytes / 1024.0, traitsOf(spec));
  }
}

void listKernels(const KernelsOptions& options) {
  const bool isGlob = options.pattern.find_first_of("*?[") != std::string::npos;
  const std::string glob = isGlob ? options.pattern : "*" + options.pattern + "*";
  std::vector<KernelSpec> specs;
  std::ranges::copy_if(kernelSpecs(), std::back_inserter(specs), [&glob](const KernelSpec& spec) {
    return fnmatch(glob.c_str(), spec.name.c_str(), FNM_CASEFOLD) == 0;
  });
  if (specs.empty()) throw std::runtime_error("no kernel's name matches '" + options.pattern + "'");
  if (!options.json) return printTable(specs);
  const char* opening = "[\n  ";
  for (const KernelSpec& spec : specs)
    std::cout << std::exchange(opening, ",\n  ") << jsonOf(spec).dump();
  std::cout << "\n]\n";
}

}  // namespace

void addKernelsCommand(CLI::App& app) {
  const auto options = std::make_shared<KernelsOptions>();
  CLI::App& command = *app.add_subcommand("kernels", "List the kernels");
  command.add_option("pattern", options->pattern, "Part of a name, or a glob such as '*bf16_tn*'");
  addJsonFlag(command, options->json);
  command.callback([options] { listKernels(*options); });
}

}  // namespace switchblas::cli
