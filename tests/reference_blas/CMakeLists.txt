# The testers and their libraries are copied beside the adapter, so that bin/ and lib/ can be moved
# to a machine that lacks them.
set(folder ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/blas-test)
add_library(blas_adapter MODULE adapter.c gemm.c triangular.c)
target_link_libraries(blas_adapter PRIVATE switchblas CUDA::cudart_static)
set_target_properties(blas_adapter PROPERTIES OUTPUT_NAME adapter LIBRARY_OUTPUT_DIRECTORY ${folder})

set(system /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE})
foreach(file blas/xblat3s blas/xblat3d blas/xblat3c blas/xblat3z blas/sblat3.in blas/dblat3.in
    blas/cblat3.in blas/zblat3.in blas/libblas.so.3 libgfortran.so.5 libquadmath.so.0)
  if(EXISTS ${system}/blas/xblat3s AND EXISTS ${system}/${file})
    cmake_path(GET file FILENAME name)
    configure_file(${system}/${file} ${folder}/${name} COPYONLY)
  endif()
endforeach()

function(add_reference_test name label)
  add_test(NAME ${name}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run ${CMAKE_LIBRARY_OUTPUT_DIRECTORY} ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS ${label} SKIP_RETURN_CODE 77)
endfunction()

add_reference_test("The reference BLAS tester passes GEMM, SYRK, HERK and TRSM" gpu)
add_reference_test("The reference BLAS tester passes the argument checks" cpu --arguments)
