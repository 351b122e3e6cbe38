add_executable(switchblas_ladder main.cpp rungs.cu)
target_link_libraries(switchblas_ladder PRIVATE switchblas_harness)
add_dependencies(switchblas_ladder switchblas)

set(architectures 80-real 90-real 80-virtual)
switchblas_narrow_architectures(architectures)
set_target_properties(switchblas_ladder PROPERTIES CUDA_ARCHITECTURES "${architectures}")

if(SWITCHBLAS_TESTS)
  add_test(NAME "Every step of the ladder matches FP64" COMMAND switchblas_ladder)
  set_tests_properties("Every step of the ladder matches FP64" PROPERTIES
    LABELS gpu SKIP_RETURN_CODE 77 TIMEOUT 600)
endif()
