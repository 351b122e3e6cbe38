target_sources(switchblas_tests PRIVATE
  complex_product_test.cpp fp8_modes_test.cpp group_table_test.cpp schedule_test.cpp)
