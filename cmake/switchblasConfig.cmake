# find_package(switchblas) gives switchblas::switchblas, with the CUDA toolkit's headers, among which
# are cuBLAS's. It links no CUDA library.
include(CMakeFindDependencyMacro)
find_dependency(CUDAToolkit)
include(${CMAKE_CURRENT_LIST_DIR}/switchblasTargets.cmake)
