add_library(switchblas SHARED
  classic.cpp entry_points.cpp grouped.cpp lt_descriptors.cpp lt_destroy.cpp lt_heuristic.cpp
  lt_matmul.cpp lt_scales.cpp query.cpp triangular.cpp types.cpp unsplit_requests.cpp)
add_library(switchblas::switchblas ALIAS switchblas)
target_link_libraries(switchblas PRIVATE switchblas_runtime)
target_include_directories(switchblas PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_include_directories(switchblas SYSTEM PUBLIC "$<BUILD_INTERFACE:${CUDAToolkit_INCLUDE_DIRS}>")
target_link_libraries(switchblas INTERFACE $<INSTALL_INTERFACE:CUDA::toolkit>)
target_compile_definitions(switchblas PRIVATE SWITCHBLAS_VERSION="${PROJECT_VERSION}")

# The library lives in other people's processes. It brings its own C++ runtime, so that a preload
# does not replace the program's newer one, and it stays loaded, because CUDA and threads call back.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(switchblas PRIVATE -static-libstdc++ -static-libgcc
  LINKER:--version-script=${exports},-Bsymbolic,--as-needed,-z,nodelete)
set_target_properties(switchblas PROPERTIES
  LINK_DEPENDS ${exports} SOVERSION ${PROJECT_VERSION_MAJOR})

include(${PROJECT_SOURCE_DIR}/cmake/CudartTls.cmake)
switchblas_move_cudart_tls(switchblas)

# Its tail call must be compiled as one, in every kind of build.
add_library(switchblas_dlsym MODULE dlsym_hook.c)
target_compile_options(switchblas_dlsym PRIVATE -O2 -foptimize-sibling-calls -fno-sanitize=all)
target_include_directories(switchblas_dlsym PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(switchblas_dlsym PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(switchblas switchblas_dlsym)
