// How long the host takes over some work.
#pragma once

#include <chrono>

template <class Work>
double microsecondsOf(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
      .count();
}
