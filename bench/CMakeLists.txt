
add_executable(switchblas_accuracy accuracy.cpp)
target_link_libraries(switchblas_accuracy PRIVATE switchblas_harness)
add_dependencies(switchblas_accuracy switchblas)

add_executable(switchblas_choice_time choice_time.cpp)
target_link_libraries(switchblas_choice_time PRIVATE switchblas_tuner switchblas_runtime)

add_executable(switchblas_cold_start cold_start.c)
target_link_libraries(switchblas_cold_start PRIVATE CUDA::cublas CUDA::cudart_static)
set_target_properties(switchblas_cold_start PROPERTIES BUILD_RPATH /usr/local/cuda/lib64)

add_executable(switchblas_concurrency concurrency.cpp)
target_link_libraries(switchblas_concurrency
  PRIVATE CUDA::cublas CUDA::cudart_static Threads::Threads)
set_target_properties(switchblas_concurrency PROPERTIES BUILD_RPATH /usr/local/cuda/lib64)

add_subdirectory(ladder)
