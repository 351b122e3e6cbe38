# Holds single kernels to FP64 on hard shapes and data, for `switchblas calibrate` and the tests.
add_library(switchblas_checker STATIC case_runner.cpp cases.cpp hard_cases.cpp inspector.cu
  make_case.cpp operation_cases.cpp triangles.cu)
target_link_libraries(switchblas_checker PUBLIC switchblas_harness)

get_target_property(architectures switchblas_harness CUDA_ARCHITECTURES)
set_target_properties(switchblas_checker PROPERTIES CUDA_ARCHITECTURES "${architectures}")
