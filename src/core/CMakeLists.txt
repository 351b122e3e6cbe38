add_library(switchblas_core STATIC
  complex_product.cpp data_type.cpp device_info.cpp group_table.cpp kernel_spec.cpp legality.cpp
  operands.cpp plan.cpp problem.cpp schedule.cpp scratch_layout.cpp)
target_include_directories(switchblas_core PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
