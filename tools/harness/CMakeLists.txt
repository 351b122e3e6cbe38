add_library(switchblas_harness STATIC
  accuracy_survey.cpp arena.cpp blas_library.cpp cells.cpp csv.cpp data_kinds.cu fill.cu gpu.cpp
  library_call.cpp lt_contender.cpp oracle.cu other_work.cu plan_runner.cpp rank_files.cpp shape.cpp
  shape_cells.cpp shape_csv.cpp shape_file.cpp text.cpp timer.cpp triangular_call.cpp type_names.cpp
  logs/amd_commands.cpp logs/call_log.cpp logs/cublas_log.cpp logs/cublaslt_log.cpp logs/fields.cpp
  logs/logged_call.cpp logs/tunableop_rows.cpp)
target_link_libraries(switchblas_harness
  PUBLIC switchblas_runtime PRIVATE switchblas_libcsv switchblas::utfcpp)
target_include_directories(switchblas_harness PUBLIC ${PROJECT_SOURCE_DIR}/include)
set(SWITCHBLAS_TOOLKIT_LIBRARIES ${CUDAToolkit_LIBRARY_DIR} CACHE PATH
  "Where the command looks for cuBLAS if the loader does not find it")
target_compile_definitions(switchblas_harness PRIVATE
  SWITCHBLAS_TOOLKIT_LIBRARIES="${SWITCHBLAS_TOOLKIT_LIBRARIES}")

set(architectures 80-real 90-real 80-virtual)
switchblas_narrow_architectures(architectures)
set_target_properties(switchblas_harness PROPERTIES CUDA_ARCHITECTURES "${architectures}")
