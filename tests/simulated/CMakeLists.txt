# Dispatch on a simulated CUDA runtime, whose functions come before those of the real one. The program
# stays out of bin/, since it is of no use where there is a GPU.
add_executable(switchblas_simulated_tests dispatch_test.cpp simulated_cuda.cpp)
target_link_libraries(switchblas_simulated_tests PRIVATE switchblas_test_support switchblas_runtime)
set_target_properties(switchblas_simulated_tests PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
catch_discover_tests(switchblas_simulated_tests WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  PROPERTIES LABELS cpu TIMEOUT 600)
