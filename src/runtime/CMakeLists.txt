find_package(spdlog REQUIRED)

add_library(switchblas_runtime STATIC
  device.cpp dispatch.cpp graph_buffers.cpp handle.cpp log.cpp real_cublas.cpp recorder.cpp
  report.cpp scratch.cpp settings.cpp standalone.cpp standalone_copies.cpp summary.cpp
  switchboard.cpp verifier.cpp workspace.cpp
  complex_dispatch.cpp grouped_dispatch.cpp)
target_link_libraries(switchblas_runtime
  PUBLIC switchblas_kernels switchblas_heuristics Threads::Threads ${CMAKE_DL_LIBS})

# spdlog and fmt are compiled in from their headers: the host program may carry other versions.
target_include_directories(switchblas_runtime SYSTEM PRIVATE
  $<TARGET_PROPERTY:spdlog::spdlog_header_only,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_definitions(switchblas_runtime PRIVATE FMT_HEADER_ONLY)
