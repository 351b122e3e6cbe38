target_sources(switchblas_tests PRIVATE
  memory_test.cpp recorder_test.cpp settings_test.cpp stream_turns_test.cpp summary_test.cpp
  verifier_test.cpp)
target_link_libraries(switchblas_tests PRIVATE switchblas_runtime)
