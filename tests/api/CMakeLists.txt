add_subdirectory(clients)

target_sources(switchblas_tests PRIVATE
  arguments_test.cpp lt_test.cpp process_test.cpp query_test.cpp)
target_sources(switchblas_gpu_tests PRIVATE
  duel.cpp entry_points_gpu_test.cpp fp8_gpu_test.cpp lt_gpu_test.cpp scratch_gpu_test.cpp)
target_link_libraries(switchblas_tests PRIVATE switchblas switchblas_runtime)
target_link_libraries(switchblas_gpu_tests PRIVATE switchblas switchblas_runtime)
