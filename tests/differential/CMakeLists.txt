add_library(switchblas_recipes STATIC recipe.cpp)
target_link_libraries(switchblas_recipes PUBLIC switchblas_kernel_trials)

add_executable(switchblas_differential main.cpp)
target_link_libraries(switchblas_differential PRIVATE switchblas_caller switchblas_recipes)
add_test(NAME "Random calls match FP64 and cuBLAS" COMMAND switchblas_differential --cases 3000)
set_tests_properties("Random calls match FP64 and cuBLAS" PROPERTIES
  LABELS gpu SKIP_RETURN_CODE 77 TIMEOUT 600)

target_sources(switchblas_tests PRIVATE recipe_test.cpp)
target_link_libraries(switchblas_tests PRIVATE switchblas_recipes)
