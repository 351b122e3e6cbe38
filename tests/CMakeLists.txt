# Tests mirror the sources. Files named *_gpu_test.cpp need a GPU and go into
# switchblas_gpu_tests; the other *_test.cpp files go into switchblas_tests.
find_package(Catch2 REQUIRED)
include(Catch)

add_library(switchblas_test_support STATIC support/main.cpp)
target_link_libraries(switchblas_test_support PUBLIC switchblas_core Catch2::Catch2)

function(switchblas_add_test_program target needs_gpu label)
  add_executable(${target} support/requirement.cpp)
  target_compile_definitions(${target} PRIVATE SWITCHBLAS_NEEDS_GPU=${needs_gpu})
  target_link_libraries(${target} PRIVATE switchblas_test_support switchblas_harness)
  add_dependencies(${target} switchblas)
  catch_discover_tests(${target} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    PROPERTIES LABELS ${label} SKIP_RETURN_CODE 77 TIMEOUT 600)
endfunction()

switchblas_add_test_program(switchblas_tests false cpu)
switchblas_add_test_program(switchblas_gpu_tests true gpu)

foreach(folder support core methods kernels residues heuristics runtime api tools doctor report tuner calibrate trial apps)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()

# Tests of the library as a whole.
foreach(folder compatibility differential packages reference_blas sanitizers simulated)
  add_subdirectory(${folder})
endforeach()
