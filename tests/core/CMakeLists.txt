target_sources(switchblas_tests PRIVATE
  fp8_modes_test.cpp group_table_test.cpp layers_test.cpp normalise_test.cpp problem_fields_test.cpp
  schedule_test.cpp)
