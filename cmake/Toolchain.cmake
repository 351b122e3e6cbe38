# Defaults that must be in place before project() probes the compilers.
if(NOT DEFINED CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
  find_program(SWITCHBLAS_NVCC nvcc HINTS ENV CUDA_HOME PATHS /usr/local/cuda PATH_SUFFIXES bin)
  if(SWITCHBLAS_NVCC)
    set(CMAKE_CUDA_COMPILER ${SWITCHBLAS_NVCC})
  endif()
endif()

# Each kernel family names its own architectures.
set(CMAKE_CUDA_ARCHITECTURES 80)

find_program(SWITCHBLAS_CCACHE ccache)
if(SWITCHBLAS_CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${SWITCHBLAS_CCACHE})
  set(CMAKE_CUDA_COMPILER_LAUNCHER ${SWITCHBLAS_CCACHE})
endif()
