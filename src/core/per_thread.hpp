// State that each thread has for itself, on the heap. A thread_local of any size would come out of
// the stack of every thread in the host program, and would be destroyed before the main thread's
// exit handlers, which may still multiply.
#pragma once

#include <pthread.h>

#include <utility>

namespace switchblas {

// Made at the thread's first use, and freed when it ends.
template <class State>
State& perThread() {
  constinit static thread_local State* state = nullptr;
  if (state == nullptr) [[unlikely]] {
    static const pthread_key_t key = [] {
      pthread_key_t created{};
      pthread_key_create(&created, [](void*) { delete std::exchange(state, nullptr); });
      return created;
    }();
    state = new State();
    pthread_setspecific(key, state);
  }
  return *state;
}

}  // namespace switchblas
