add_library(switchblas_residue_trials STATIC
  experiment.cpp line_data.cpp promises.cpp ../methods/cpu_residues.cpp)
target_link_libraries(switchblas_residue_trials PUBLIC switchblas_runtime Catch2::Catch2)
# The double-double reference needs each product rounded by itself, and the host's planes need
# vector instructions.
target_compile_options(switchblas_residue_trials PRIVATE -ffp-contract=off -ftree-vectorize)

target_sources(switchblas_tests PRIVATE arithmetic_test.cpp method_test.cpp)
target_sources(switchblas_gpu_tests PRIVATE residues_gpu_test.cpp)
target_link_libraries(switchblas_tests PRIVATE switchblas_residue_trials)
target_link_libraries(switchblas_gpu_tests PRIVATE switchblas_residue_trials)
