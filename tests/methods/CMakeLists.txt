target_sources(switchblas_tests PRIVATE complex_test.cpp cpu_steps.cpp direct_test.cpp grouped_test.cpp
  symmetric_test.cpp trsm_test.cpp)
