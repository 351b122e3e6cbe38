add_subdirectory(clients)

add_library(switchblas_caller STATIC caller.cpp occupier.cu)
target_link_libraries(switchblas_caller PUBLIC switchblas switchblas_harness switchblas_runtime)
get_target_property(architectures switchblas_harness CUDA_ARCHITECTURES)
set_target_properties(switchblas_caller PROPERTIES CUDA_ARCHITECTURES "${architectures}")

target_sources(switchblas_tests PRIVATE
  arguments_test.cpp grouped_test.cpp lt_test.cpp neighbours_test.cpp process_test.cpp query_test.cpp
  run_summary_test.cpp standalone_test.cpp)
target_sources(switchblas_gpu_tests PRIVATE
  duel.cpp entry_points_gpu_test.cpp fp8_gpu_test.cpp lt_gpu_test.cpp scratch_gpu_test.cpp
  contract_gpu_test.cpp hard_conditions_gpu_test.cpp invariance_gpu_test.cpp verify_gpu_test.cpp)
target_sources(switchblas_gpu_tests PRIVATE
  complex_gpu_test.cpp fp8_modes_gpu_test.cpp grouped_gpu_test.cpp standalone_gpu_test.cpp)
target_sources(switchblas_gpu_tests PRIVATE equal_bits_gpu_test.cpp graphs_gpu_test.cpp
  surroundings_gpu_test.cpp thin_accuracy_gpu_test.cpp unsplit_gpu_test.cpp)
target_sources(switchblas_gpu_tests PRIVATE
  listed_grams_gpu_test.cpp side_by_side_gpu_test.cpp symmetric_gpu_test.cpp thin_gpu_test.cpp
  trsm_gpu_test.cpp)
target_link_libraries(switchblas_tests PRIVATE switchblas switchblas_runtime)
target_link_libraries(switchblas_gpu_tests PRIVATE switchblas_caller)
