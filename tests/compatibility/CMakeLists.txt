add_executable(client_0_1 client_0_1.c)
target_link_libraries(client_0_1 PRIVATE switchblas)
set_target_properties(client_0_1 PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/mocks)

target_sources(switchblas_tests PRIVATE compatibility_test.cpp)
add_dependencies(switchblas_tests client_0_1)
