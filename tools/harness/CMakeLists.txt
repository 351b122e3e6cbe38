add_library(switchblas_harness STATIC plan_runner.cpp)
target_link_libraries(switchblas_harness PUBLIC switchblas_kernels ${CMAKE_DL_LIBS})
