#include "tools/doctor/program.hpp"

#include <fmt/format.h>

#include <charconv>
#include <set>

#include "tools/doctor/inspect.hpp"

namespace switchblas::doctor {
namespace {

namespace fs = std::filesystem;

constexpr const char* kLinkDynamically =
    "Link it against the shared cuBLAS, with -lcublas and not -lcublas_static (llama.cpp: "
    "-DGGML_STATIC=OFF), or put -lswitchblas in cuBLAS's place.";

// Empty unless the name is cuBLAS's. Wheels may put a hash in it: libcublas-1a2b3c4d.so.12.
std::optional<int> cublasVersionIn(const std::string& name) {
  constexpr std::string_view kSuffix = ".so.";
  const size_t suffix = name.find(kSuffix);
  const bool isCublas = name.starts_with("libcublas.") || name.starts_with("libcublas-");
  if (!isCublas || suffix == std::string::npos) return std::nullopt;
  int version = 0;
  std::from_chars(name.data() + suffix + kSuffix.size(), name.data() + name.size(), version);
  return version;
}

// Only cuBLAS's own code names this variable. It is joined here so that our file does not.
bool holdsCublas(const fs::path& file) {
  return holdsText(file, fmt::format("CUBLAS_{}_DBG", "LOGINFO"));
}

class Examination {
 public:
  Findings run(const std::string& name) && {
    examine(name);
    if (versions_.size() > 1) {
      add(Status::warning, "it can reach two versions of cuBLAS",
          "Each part keeps to its own, but one that finds the second by dlsym, as JAX does, is not "
          "served. To serve all, install them for the same CUDA version.");
    }
    return std::move(findings_);
  }

 private:
  void add(Status status, const std::string& text, const std::string& advice = "") {
    findings_.push_back({"program", status, text, advice});
  }

  void examine(const std::string& name, bool isInterpreter = false) {
    const std::optional<fs::path> file = findProgram(name);
    if (!file) {
      return add(Status::failure, "cannot find or read " + name,
                 "Check its name, or give its path.");
    }
    if (file->filename().string().starts_with("python") && file->extension() != ".py") {
      return examinePython(*file);
    }
    if (isElf(*file) && !isInterpreter) return examineBinary(*file);
    if (isInterpreter) {
      return add(Status::warning, "it is a script for " + name + ", which hides what it starts",
                 "Name the program that the script starts. `switchblas run` reaches that too.");
    }
    if (const auto interpreter = interpreterOf(*file)) return examine(*interpreter, true);
    add(Status::failure, name + " is not a program",
        "Name the interpreter too, as in `switchblas doctor -- python3 train.py`.");
  }

  void examineCopy(const std::string& source, const Dependency& cublas) {
    const int version = *cublasVersionIn(cublas.name);
    versions_.insert(version);
    if (cublas.path.empty()) {
      return add(Status::failure, source + " " + cublas.name + ", which the loader cannot find",
                 "Add that library's folder to LD_LIBRARY_PATH.");
    }
    const std::string text =
        fmt::format("{} cuBLAS {} at {}", source, version, cublas.path.lexically_normal().string());
    if (version == 12 || version == 13) return add(Status::ok, text + ", which can be caught");
    add(Status::failure, text + ", and only 12 and 13 are supported",
        "Build or install it for CUDA 12 or 13.");
  }

  void examineBinary(const fs::path& file) {
    const std::string name = file.filename();
    const std::vector<Dependency> dependencies = dependenciesOf(file);
    if (dependencies.empty()) {
      return add(Status::failure, name + " is statically linked, or is for another machine",
                 "Link it dynamically, so that a library can be preloaded.");
    }
    if (holdsCublas(file)) {
      add(Status::failure, name + " has cuBLAS inside it, which cannot be caught",
          kLinkDynamically);
    }
    bool linksUs = false;
    for (const Dependency& dependency : dependencies) {
      if (cublasVersionIn(dependency.name)) {
        examineCopy(name + " links", dependency);
      } else if (dependency.name.starts_with("libswitchblas.so")) {
        linksUs = true;
        examineLinkToUs(name, dependency);
      } else if (!dependency.name.starts_with("libcublas") && holdsCublas(dependency.path)) {
        add(Status::warning, dependency.name + " has cuBLAS inside it, which cannot be caught",
            kLinkDynamically);
      }
    }
    if (findings_.empty()) examineLateLoading(file);
    constexpr fs::perms kChangesIds = fs::perms::set_uid | fs::perms::set_gid;
    if (!linksUs && (fs::status(file).permissions() & kChangesIds) != fs::perms::none) {
      add(Status::failure, name + " is setuid or setgid, so the loader ignores preloads",
          "Run a copy without that bit, or link it with -lswitchblas.");
    }
  }

  void examineLinkToUs(const std::string& name, const Dependency& library) {
    if (library.path.empty()) {
      add(Status::failure, name + " links " + library.name + ", which the loader cannot find",
          "Add switchblas's lib folder to LD_LIBRARY_PATH, or use `switchblas run`.");
    } else if (versions_.empty()) {
      add(Status::ok, name + " links switchblas, and needs no preload");
    } else {
      add(Status::warning, name + " links switchblas after cuBLAS, which gets every call",
          "Put -lswitchblas before -lcublas, or use `switchblas run`.");
    }
  }

  void examineLateLoading(const fs::path& file) {
    const std::string name = file.filename();
    if (holdsText(file, "libcublas.so")) {
      return add(Status::ok, name +
                                 " may open cuBLAS as it runs, which `switchblas run` catches "
                                 "and a plain LD_PRELOAD can miss");
    }
    add(Status::warning, name + " shows no sign of cuBLAS",
        "If a plug-in does its GPU work, name that library instead. `switchblas run` tells for "
        "certain whether it makes any call.");
  }

  void examineCopiesIn(const fs::path& folder) {
    std::error_code absent;
    for (const fs::path& file : fs::directory_iterator(folder, absent)) {
      const std::optional<int> version = cublasVersionIn(file.filename());
      if (version && !versions_.contains(*version)) {
        examineCopy("its environment has", {file.filename(), file});
      }
    }
  }

  void examinePython(const fs::path& python) {
    const std::vector<fs::path> folders = foldersOfPython(python);
    if (folders.empty()) {
      return add(Status::failure, python.string() + " does not run",
                 "Activate its environment, or name another interpreter.");
    }
    bool hasJax = false;
    for (const fs::path& folder : folders) {
      // Where the wheels for CUDA 13 and 12, and older PyTorch wheels, keep it.
      for (const char* place : {"nvidia/cu13/lib", "nvidia/cublas/lib", "torch/lib"}) {
        examineCopiesIn(folder / place);
      }
      std::error_code absent;
      hasJax = hasJax || fs::is_directory(folder / "jaxlib", absent);
    }
    if (findings_.empty()) examineCopiesIn(folders.front() / "lib");  // where conda does
    if (findings_.empty()) {
      add(Status::warning, python.string() + " has no cuBLAS among its packages",
          "A framework that uses the system's copy can still be caught. Otherwise activate the "
          "right environment, or install the framework's CUDA build.");
    }
    if (hasJax) {
      add(Status::ok, "its environment has JAX, which only `switchblas run` catches",
          "Set XLA_FLAGS=--xla_gpu_enable_triton_gemm=false to send all its products to cuBLAS.");
    }
  }

  Findings findings_;
  std::set<int> versions_;  // of the copies of cuBLAS seen so far
};

}  // namespace

Findings checkProgram(const std::string& name) { return Examination().run(name); }

}  // namespace switchblas::doctor
