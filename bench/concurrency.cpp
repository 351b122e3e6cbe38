// A plain cuBLAS program that prints the time per call over many streams, from many threads, and
// in a long cycle of shapes. Run it with and without `switchblas run`.
#include <cublas_v2.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <barrier>
#include <bit>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <thread>
#include <vector>

#include "host_time.hpp"

namespace {

struct Shape {
  cudaDataType_t type;
  int m, n, k;
};

constexpr Shape kSmallShapes[] = {{CUDA_R_16BF, 256, 256, 256},
                                  {CUDA_R_16BF, 512, 512, 512},
                                  {CUDA_R_16BF, 1024, 1024, 1024},
                                  {CUDA_R_32F, 128, 128, 128},
                                  {CUDA_R_32F, 256, 256, 256}};
constexpr Shape kDeepShapes[] = {{CUDA_R_16BF, 128, 128, 32768},
                                 {CUDA_R_16BF, 256, 256, 16384},
                                 {CUDA_R_32F, 64, 64, 32768},
                                 {CUDA_R_32F, 128, 128, 16384}};
constexpr size_t kMatrixElements = size_t{4} << 20;  // enough for any matrix of any shape here
constexpr size_t kWorkspaceBytes = size_t{32} << 20;
constexpr int kLanes = 8;
constexpr int kLaps = 5;
constexpr int kCallsPerLane = 200;  // in a lap
constexpr int kCallsPerLap = kLanes * kCallsPerLane;

// Ends the process at once, because other threads may be waiting for this one.
void require(bool succeeded, const char* action) {
  if (succeeded) return;
  std::fflush(stdout);
  fmt::print(stderr, "switchblas_concurrency: could not {}\n", action);
  std::_Exit(1);
}

// The memory lasts as long as the process.
void* allocate(size_t bytes) {
  void* memory = nullptr;
  require(cudaMalloc(&memory, bytes) == cudaSuccess, "allocate memory on a GPU");
  return memory;
}

template <class T>
const void* upload(const std::vector<T>& values) {
  const size_t bytes = values.size() * sizeof(T);
  void* memory = allocate(bytes);
  require(cudaMemcpy(memory, values.data(), bytes, cudaMemcpyHostToDevice) == cudaSuccess &&
              cudaDeviceSynchronize() == cudaSuccess,
          "upload a matrix");
  return memory;
}

// The same values from [-1, 1] in both types.
class RandomMatrix {
 public:
  explicit RandomMatrix(unsigned seed) {
    std::minstd_rand generator(seed);
    std::uniform_real_distribution<float> uniform(-1, 1);
    std::vector<float> f32(kMatrixElements);
    std::vector<uint16_t> bf16(kMatrixElements);
    for (size_t i = 0; i < kMatrixElements; ++i) {
      f32[i] = uniform(generator);
      bf16[i] = static_cast<uint16_t>(std::bit_cast<uint32_t>(f32[i]) >> 16);
    }
    f32_ = upload(f32);
    bf16_ = upload(bf16);
  }

  const void* as(cudaDataType_t type) const { return type == CUDA_R_32F ? f32_ : bf16_; }

 private:
  const void* f32_;
  const void* bf16_;
};

struct Inputs {
  RandomMatrix a{1}, b{2};
};

// A handle with a stream and an output of its own.
class Lane {
 public:
  Lane() {
    require(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking) == cudaSuccess &&
                cublasCreate(&handle_) == CUBLAS_STATUS_SUCCESS &&
                cublasSetStream(handle_, stream_) == CUBLAS_STATUS_SUCCESS,
            "create a handle and its stream");
  }
  Lane(const Lane&) = delete;
  Lane& operator=(const Lane&) = delete;
  ~Lane() {
    cublasDestroy(handle_);
    cudaStreamDestroy(stream_);
  }

  void setWorkspace() const {
    require(cublasSetWorkspace(handle_, allocate(kWorkspaceBytes), kWorkspaceBytes) ==
                CUBLAS_STATUS_SUCCESS,
            "set a workspace");
  }

  // In the layout of a linear layer, TN.
  void multiply(const Inputs& inputs, const Shape& shape) const {
    const auto [type, m, n, k] = shape;
    const float one = 1, zero = 0;
    require(cublasGemmEx(handle_, CUBLAS_OP_T, CUBLAS_OP_N, m, n, k, &one, inputs.a.as(type), type,
                         k, inputs.b.as(type), type, k, &zero, output_, type, m, CUBLAS_COMPUTE_32F,
                         CUBLAS_GEMM_DEFAULT) == CUBLAS_STATUS_SUCCESS,
            "start a product");
  }

  void wait() const { require(cudaStreamSynchronize(stream_) == cudaSuccess, "finish a product"); }

 private:
  void* output_ = allocate(kMatrixElements * sizeof(float));
  cudaStream_t stream_ = nullptr;
  cublasHandle_t handle_ = nullptr;
};

// Of the median lap, which passes over the one that loads kernels.
double perCall(std::array<double, kLaps> laps) {
  std::ranges::sort(laps);
  return laps[kLaps / 2] / kCallsPerLap;
}

std::string nameOf(const Shape& shape) {
  return fmt::format("{} TN {}x{}x{}", shape.type == CUDA_R_32F ? "f32" : "bf16", shape.m, shape.n,
                     shape.k);
}

// One thread feeds all streams. Where its own time nears the total, the host is the limit.
void timeStreams(const Inputs& inputs) {
  const std::array<Lane, kLanes> lanes;
  for (const Lane& lane : lanes) lane.setWorkspace();
  for (const Shape& shape : kSmallShapes) {
    std::array<double, kLaps> host{}, total{};
    for (int lap = 0; lap < kLaps; ++lap) {
      host[lap] = microsecondsOf([&] {
        for (int call = 0; call < kCallsPerLap; ++call)
          lanes[call % kLanes].multiply(inputs, shape);
      });
      total[lap] = host[lap] + microsecondsOf([&] { std::ranges::for_each(lanes, &Lane::wait); });
    }
    fmt::print("{} streams, {}: {:.2f} us per call ({:.2f} on the host)\n", kLanes, nameOf(shape),
               perCall(total), perCall(host));
  }
}

// With no workspace, the library must find the memory for split-K itself.
void timeThreads(const Inputs& inputs) {
  std::barrier meeting(kLanes);
  const auto work = [&](bool reports) {
    const Lane lane;
    for (const Shape& shape : kDeepShapes) {
      std::array<double, kLaps> laps{};
      for (double& lap : laps) {
        meeting.arrive_and_wait();
        lap = microsecondsOf([&] {
          for (int call = 0; call < kCallsPerLane; ++call) lane.multiply(inputs, shape);
          lane.wait();
          meeting.arrive_and_wait();
        });
      }
      if (reports)
        fmt::print("{} threads, {}: {:.2f} us per call\n", kLanes, nameOf(shape), perCall(laps));
    }
  };
  std::vector<std::jthread> threads;
  for (int index = 0; index < kLanes; ++index) threads.emplace_back(work, index == 0);
}

void timeCycle(const Inputs& inputs) {
  constexpr int kShapes = 20000;
  constexpr int kBurst = 100;  // too few calls to fill the launch queue, which would block the host
  const auto shapeAt = [](int index) {
    return Shape{CUDA_R_16BF, 32 * (1 + index % 25), 1 + index / 25 % 40, 32 * (1 + index / 1000)};
  };
  const Lane lane;
  lane.setWorkspace();
  const auto goRound = [&] {
    double host = 0;
    for (int first = 0; first < kShapes; first += kBurst) {
      host += microsecondsOf([&] {
        for (int index = first; index < first + kBurst; ++index)
          lane.multiply(inputs, shapeAt(index));
      });
      lane.wait();
    }
    return host;
  };
  goRound();
  fmt::print("Cycle of {} shapes, bf16 TN: {:.2f} us per call on the host\n", kShapes,
             goRound() / kShapes);
}

}  // namespace

int main() {
  const Inputs inputs;
  timeStreams(inputs);
  timeThreads(inputs);
  timeCycle(inputs);
}
