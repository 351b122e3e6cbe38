#include "runtime/stream_turns.hpp"

#include "tests/support/catch.hpp"

namespace switchblas::test {
namespace {

TEST_CASE("Three or more streams that take turns are a crowd, until one is left", "[runtime]") {
  const unsigned streams = GENERATE(3, 8, 64);
  StreamTurns turns;
  for (unsigned stream = 0; stream < streams; ++stream) CHECK_FALSE(turns.note(stream));
  for (unsigned call = 0; call < 500; ++call) CHECK(turns.note(call % streams));
  int crowded = 0;
  for (int call = 0; call < 500; ++call) crowded += turns.note(1000) ? 1 : 0;
  CHECK(crowded == StreamTurns::kCallsRemembered - 1);
}

TEST_CASE("One stream, a pair, and streams that are used once are no crowd", "[runtime]") {
  const unsigned streams = GENERATE(1, 2, 500);
  StreamTurns turns;
  for (unsigned call = 0; call < 500; ++call) CHECK_FALSE(turns.note(call % streams));
}

}  // namespace
}  // namespace switchblas::test
