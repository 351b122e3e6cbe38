cmake_minimum_required(VERSION 3.25)

include(cmake/Toolchain.cmake)
project(switchblas VERSION 0.1.0 LANGUAGES C CXX CUDA)
include(cmake/Settings.cmake)

# One target per layer: core <- {kernels, heuristics} <- runtime <- api <- tools <- tests.
set(layers src/core kernels heuristics src/runtime src/api tools bench examples)
if(SWITCHBLAS_TESTS)
  list(APPEND layers tests)
endif()
foreach(layer ${layers})
  if(EXISTS ${PROJECT_SOURCE_DIR}/${layer}/CMakeLists.txt)
    add_subdirectory(${layer})
  endif()
endforeach()
