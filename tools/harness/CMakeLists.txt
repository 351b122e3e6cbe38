add_library(switchblas_harness STATIC
  accuracy_survey.cpp arena.cpp blas_library.cpp csv.cpp fill.cu gpu.cpp library_call.cpp
  lt_contender.cpp oracle.cu plan_runner.cpp shape.cpp shape_file.cpp timer.cpp)
target_link_libraries(switchblas_harness
  PUBLIC switchblas_kernels
  PRIVATE switchblas_runtime ${CMAKE_DL_LIBS})
target_include_directories(switchblas_harness PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(switchblas_harness PRIVATE
  SWITCHBLAS_TOOLKIT_LIBRARIES="${CUDAToolkit_LIBRARY_DIR}")

set(architectures 80-real 90-real 80-virtual)
switchblas_narrow_architectures(architectures)
set_target_properties(switchblas_harness PROPERTIES CUDA_ARCHITECTURES "${architectures}")
