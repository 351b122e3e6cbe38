#include "runtime/logging/recorder.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <thread>

#include "tests/support/catch.hpp"
#include "tests/support/temporary_folder.hpp"

namespace switchblas {
namespace {

struct Recording : test::TemporaryFolder {
  const std::filesystem::path path = *this / "shapes.csv";

  std::vector<std::string> lines() const {
    std::vector<std::string> all;
    std::ifstream file(path);
    for (std::string line; std::getline(file, line);) all.push_back(line);
    return all;
  }
};

const Problem kOdd{.m = 5,
                   .n = 6,
                   .k = 7,
                   .batch = 2,
                   .scratchLimit = 1024,
                   .input = DataType::bf16,
                   .layout = Layout::tn,
                   .alignA = 2,
                   .alignC = 4,
                   .pointerArrays = true};
constexpr const char* kOddLine =
    "recorded,bf16,TN,5,6,7,2,f32,standard,2,16,4,1,1024,real,neither,0,none,tensor,none,"
    "gemm,lower,left,0";
constexpr const char* kHeader =
    "suite,type,layout,m,n,k,batch,output,precision,align_a,align_b,align_c,pointer_arrays,scratch_"
    "limit,form,conjugated,reads_c,epilogue,scaling,fp8_output,operation,triangle,side,"
    "unit_diagonal";

TEST_CASE_METHOD(Recording, "A recording has format 2, and each problem once", "[runtime]") {
  Recorder recorder(path);
  recorder.record(kOdd);
  recorder.record(kOdd);
  CHECK(lines() == std::vector<std::string>{"# switchblas recording, format 2", kHeader, kOddLine});
}

TEST_CASE_METHOD(Recording, "A recording holds the problems of a killed worker", "[runtime]") {
  Recorder recorder(path);
  const pid_t worker = fork();
  if (worker == 0) {
    recorder.record(kOdd);
    std::raise(SIGKILL);
  }
  REQUIRE(waitpid(worker, nullptr, 0) == worker);
  CHECK(lines().back() == kOddLine);
}

TEST_CASE_METHOD(Recording, "A recording that an editor saved is continued", "[runtime]") {
  std::ofstream(path) << "\xEF\xBB\xBF# switchblas recording, format 2\r\n" << kHeader;
  Recorder(path).record(kOdd);
  CHECK(lines().size() == 3);
  CHECK(lines().back() == kOddLine);
}

TEST_CASE_METHOD(Recording, "In a recording with fewer columns a line brings its header",
                 "[runtime]") {
  std::ofstream(path) << "# switchblas recording, format 2\nsuite,m,n,k\nrecorded,1,2,3\n";
  Recorder(path).record(kOdd);
  const std::vector<std::string> all = lines();
  CHECK(std::vector(all.begin() + 2, all.end()) ==
        std::vector<std::string>{"recorded,1,2,3", kHeader, kOddLine});
}

TEST_CASE_METHOD(Recording, "Another file is never recorded into", "[runtime]") {
  const std::string text = GENERATE("precious", "# switchblas recording, format 10");
  std::ofstream(path) << text;
  CHECK_THROWS_AS(Recorder(path), std::runtime_error);
  CHECK(lines() == std::vector{text});
}

TEST_CASE_METHOD(Recording, "Recorders share a file, each with bounded memory", "[runtime]") {
  constexpr size_t kWriters = 4;
  constexpr size_t kEach = 200;
  const auto write = [&](size_t count) {
    Recorder recorder(path);
    for (size_t i = 0; i < count; ++i) recorder.record({.m = static_cast<int64_t>(i)});
    return recorder.remembered();
  };
  {
    std::vector<std::jthread> writers(kWriters);
    for (std::jthread& writer : writers) writer = std::jthread(write, kEach);
  }
  const std::vector<std::string> all = lines();
  CHECK(all.size() == 2 + kWriters * kEach);
  CHECK(std::set(all.begin(), all.end()).size() == 2 + kEach);
  CHECK(write(Recorder::kMaxRemembered + 1) <= Recorder::kMaxRemembered);
}

}  // namespace
}  // namespace switchblas
