add_library(switchblas_doctor STATIC inspect.cpp library.cpp machine.cpp program.cpp)
target_link_libraries(switchblas_doctor PUBLIC switchblas_harness switchblas_runtime)
