add_library(switchblas_core STATIC
  data_type.cpp device_info.cpp group_table.cpp kernel_spec.cpp legality.cpp normalise.cpp
  operands.cpp plan.cpp problem.cpp problem_fields.cpp schedule.cpp scratch_layout.cpp
  typical_call.cpp)
target_include_directories(switchblas_core PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
