// The real cuBLAS, or libswitchblas.so, called through the cuBLAS entry points as a program would.
// Both are opened privately, so that neither can receive the other's calls.
#pragma once

#include <stdexcept>
#include <string>

#include "tools/harness/gpu.hpp"
#include "tools/harness/spread.hpp"

namespace switchblas::harness {

// What a contender throws when its library answers with an error status.
struct CallRefused : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct LastChoice {
  std::string kernel;
  std::string source;
  std::string reduction;
  int splitK = 0;
  bool forwarded = false;
};

// The copy that every BlasLibrary then uses, so only the first call's `preferred` path counts.
// Throws if there is none.
void* loadCublas(const std::string& preferred = "");

class BlasLibrary {
 public:
  enum class Kind : uint8_t {
    cublas,
    switchblas,  // ../lib/libswitchblas.so from this program, which meanwhile never falls back
    forwardingSwitchblas,  // the same, with its settings left alone
  };

  // Creates a handle on the GPU's stream, with a 32 MiB workspace.
  BlasLibrary(const Gpu& gpu, Kind kind);
  ~BlasLibrary();

  // Takes host scalars and C = D. Must not outlive the library. FP8, and a problem with a bias or
  // an activation, go through cublasLtMatmul; see ltContender(). SYRK and HERK take A for B,
  // and lower tiles run as a whole product.
  Contender contender(const Problem& problem, Spread spread = {}) const;

  // Throws if the library does not export `name`.
  void* symbol(const char* name) const;

  // What switchblas did with this thread's latest call.
  LastChoice lastChoice() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace switchblas::harness
