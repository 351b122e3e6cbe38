# Tests mirror the sources. Files named *_gpu_test.cpp need a GPU and go into
# switchblas_gpu_tests; the other *_test.cpp files go into switchblas_tests.
find_package(Catch2 REQUIRED)

add_library(switchblas_test_support STATIC support/main.cpp)
target_link_libraries(switchblas_test_support PUBLIC switchblas_core Catch2::Catch2)

add_executable(switchblas_tests)
add_executable(switchblas_gpu_tests)
target_link_libraries(switchblas_tests PRIVATE switchblas_test_support)
target_link_libraries(switchblas_gpu_tests PRIVATE switchblas_test_support)

foreach(folder support core kernels heuristics runtime api tools)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()
