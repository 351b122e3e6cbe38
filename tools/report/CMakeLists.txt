add_library(switchblas_report STATIC
  kernel_map.cpp markup.cpp page.cpp plot.cpp results.cpp results_file.cpp roofline.cpp
  suite_chart.cpp)
target_link_libraries(switchblas_report PRIVATE switchblas_harness nlohmann_json::nlohmann_json)
target_link_libraries(switchblas_report PUBLIC switchblas_core)
