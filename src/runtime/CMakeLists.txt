find_package(spdlog REQUIRED)

add_library(switchblas_runtime STATIC
  complex_dispatch.cpp device.cpp dispatch.cpp fp8_dispatch.cpp grouped_dispatch.cpp refusals.cpp
  settings.cpp switchboard.cpp verifier.cpp
  cublas/handle.cpp cublas/loaded_copies.cpp cublas/standalone.cpp cublas/standalone_copies.cpp
  logging/log.cpp logging/recorder.cpp logging/report.cpp logging/summary.cpp
  memory/graph_buffers.cpp memory/pool.cpp memory/scratch.cpp memory/workspace.cpp)
target_link_libraries(switchblas_runtime
  PUBLIC switchblas_kernels switchblas_heuristics Threads::Threads ${CMAKE_DL_LIBS})

# spdlog and fmt are compiled in from their headers: the host program may carry other versions.
target_include_directories(switchblas_runtime SYSTEM PRIVATE
  $<TARGET_PROPERTY:spdlog::spdlog_header_only,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_definitions(switchblas_runtime PRIVATE FMT_HEADER_ONLY)
