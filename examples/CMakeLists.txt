# One program twice: linked with switchblas, and with cuBLAS alone, for preloading.
add_executable(example_linked gemm.c)
target_link_libraries(example_linked PRIVATE switchblas CUDA::cudart_static)

add_executable(example_plain gemm.c)
target_link_libraries(example_plain PRIVATE CUDA::cublas CUDA::cudart_static)
# Keeps working when it is copied to a machine whose toolkit has another version's folder.
set_target_properties(example_plain PROPERTIES BUILD_RPATH /usr/local/cuda/lib64)
