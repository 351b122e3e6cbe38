// Process-wide state is made at first use and never destroyed: nothing runs at load, and a program
// may still multiply from its exit handlers.
#pragma once

namespace switchblas {

template <class State>
State& immortal() {
  static auto* const state = new State;
  return *state;
}

}  // namespace switchblas
