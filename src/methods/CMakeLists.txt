add_library(switchblas_methods STATIC
  accuracy_rules.cpp methods.cpp panels.cpp
  complex.cpp complex_panels.cpp direct.cpp f16_pair.cpp grouped.cpp symmetric.cpp trsm.cpp
  int8_residues.cpp int8_residues_panels.cpp)
target_link_libraries(switchblas_methods PUBLIC switchblas_core)
