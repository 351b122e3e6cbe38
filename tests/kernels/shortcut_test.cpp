// A shortcut checks nothing on the device, so the host must keep every other call out of it.
#include "kernels/wgmma/shortcut.hpp"

#include <array>

#include "tests/support/catch.hpp"

namespace switchblas::test {
namespace {

using tma::Shortcut;

constexpr wgmma::Config kUpright{.m = 128, .n = 64};
constexpr wgmma::Config kSwapped{.m = 96, .n = 128, .swapped = true};

struct UsualCall {
  UsualCall() {
    args.problem = {
        .m = 256, .n = 100, .k = 512, .input = DataType::bf16, .output = DataType::bf16};
    operands.c = operands.d = {memory.data(), 256};
    args.problem.alignC = kFullAlignment;
  }

  // With each of the two tiles unsplit, and then split in a cluster.
  std::array<Shortcut, 3> shortcuts() const {
    GemmArgs split = args;
    split.schedule.reduction = Reduction::cluster;
    return {shortcutOf(kUpright, args), shortcutOf(kSwapped, args), shortcutOf(kUpright, split)};
  }

  alignas(16) std::array<uint16_t, 32> memory{};
  GemmArgs args;
  Operands& operands = args.operands;
};

TEST_CASE_METHOD(UsualCall, "Usual calls take shortcuts", "[kernels]") {
  using enum Shortcut;
  operands.alpha = {0.5};
  CHECK(shortcuts() == std::array{plain, plain, inCluster});
  operands.bias = {.data = memory.data(), .type = DataType::bf16};
  CHECK(shortcuts() == std::array{none, adding, inCluster});
  operands.alpha = {1};
  CHECK(shortcuts() == std::array{plain, adding, inCluster});
  operands.beta = {1};
  CHECK(shortcuts() == std::array{adding, adding, inCluster});
  SECTION("The ring takes only a C that is D") {
    operands.c.data = &memory[8];
    CHECK(shortcuts() == std::array{none, adding, inCluster});
  }
  SECTION("Threads take only packs of C") {
    operands.c.ld = 260;
    CHECK(shortcuts() == std::array{none, none, none});
  }
  SECTION("Threads take only packs of a bias") {
    operands.bias.data = &memory[1];
    CHECK(shortcuts() == std::array{adding, none, none});
  }
  SECTION("The producer loads no C for a beta that is 0 as a float") {
    operands.beta = {1e-60};
    CHECK(shortcuts().front() == none);
  }
}

TEST_CASE_METHOD(UsualCall, "Other calls take no shortcut", "[kernels]") {
  SECTION("alpha = 0") { operands.alpha = {0}; }
  SECTION("alpha on the device") { operands.alpha.onDevice = memory.data(); }
  SECTION("beta on the device") { operands.beta.onDevice = memory.data(); }
  SECTION("an activation") { operands.activation = Activation::relu; }
  SECTION("a bias by the column") {
    operands.bias = {.data = memory.data(), .type = DataType::bf16, .perColumn = true};
  }
  SECTION("ragged packs") { args.problem.m = 252; }
  SECTION("an unaligned D") { args.problem.alignC = 8; }
  SECTION("pointer arrays") { args.problem.pointerArrays = true; }
  SECTION("an f32 D") { args.problem.output = DataType::f32; }
  CHECK(shortcuts() == std::array{Shortcut::none, Shortcut::none, Shortcut::none});
}

TEST_CASE_METHOD(UsualCall, "Partial sums take their shortcut whatever D is", "[kernels]") {
  args.schedule.reduction = Reduction::twoPass;
  args.problem.output = DataType::f32;
  args.problem.alignC = 4;
  operands.alpha.onDevice = memory.data();
  CHECK(shortcutOf(kUpright, args) == Shortcut::partial);
  CHECK(shortcutOf(kSwapped, args) == Shortcut::none);
  // Its sums would lack their scales.
  CHECK(wgmma::shortcutOf({.input = DataType::e4m3, .m = 128, .n = 64}, args) == Shortcut::none);
}

}  // namespace
}  // namespace switchblas::test
