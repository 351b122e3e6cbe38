# switchblas_add_family(<folder> SHARDS <count> ARCHITECTURES <list>) compiles <folder>/family.cu
# once per shard, each time with its share of the family's configurations.
set(SWITCHBLAS_FAMILIES "" CACHE STRING "Kernel families to build; empty means all")
set(SWITCHBLAS_ONLY_SM "" CACHE STRING "Build for this SM version alone, such as 90; empty means all")

# Narrows a list of architectures to those that the GPU named by SWITCHBLAS_ONLY_SM would run.
function(switchblas_narrow_architectures list)
  if(NOT SWITCHBLAS_ONLY_SM)
    return()
  endif()
  set(wanted 80-virtual)
  if(SWITCHBLAS_ONLY_SM EQUAL 90)
    set(wanted "90a?-real")
  elseif(SWITCHBLAS_ONLY_SM LESS 90)
    set(wanted 80-real)
  endif()
  list(FILTER ${list} INCLUDE REGEX "^${wanted}$")
  set(${list} "${${list}}" PARENT_SCOPE)
endfunction()

function(switchblas_add_device_code target source)
  add_library(${target} OBJECT ${source})
  target_link_libraries(${target} PRIVATE switchblas_core)
  target_compile_options(${target} PRIVATE
    -Xptxas=--warn-on-spills,--warn-on-local-memory-usage,--warning-as-error -Xfatbin=-compress-all)
  # Unquoted, so that a machine without ccache gets no empty word in the command.
  set(launcher ${PROJECT_SOURCE_DIR}/cmake/strict-nvcc ${CMAKE_CUDA_COMPILER_LAUNCHER})
  set_target_properties(${target} PROPERTIES
    CUDA_ARCHITECTURES "${ARGN}" CUDA_COMPILER_LAUNCHER "${launcher}")
  target_sources(switchblas_kernels PRIVATE $<TARGET_OBJECTS:${target}>)
endfunction()

function(switchblas_add_family family)
  cmake_parse_arguments(arg "" SHARDS ARCHITECTURES ${ARGN})
  switchblas_narrow_architectures(arg_ARCHITECTURES)
  if(NOT arg_ARCHITECTURES OR (SWITCHBLAS_FAMILIES AND NOT family IN_LIST SWITCHBLAS_FAMILIES))
    return()
  endif()
  math(EXPR last "${arg_SHARDS} - 1")
  foreach(shard RANGE ${last})
    set(target switchblas_${family}_${shard})
    switchblas_add_device_code(${target} ${family}/family.cu ${arg_ARCHITECTURES})
    target_compile_definitions(${target} PRIVATE SWITCHBLAS_SHARD=${shard}
      SWITCHBLAS_SHARD_COUNT=${arg_SHARDS} SWITCHBLAS_APPEND_SHARD=append_${family}_${shard})
    string(APPEND SWITCHBLAS_SHARD_LIST "SWITCHBLAS_EACH_SHARD(append_${family}_${shard})\n")
  endforeach()
  set(SWITCHBLAS_SHARD_LIST "${SWITCHBLAS_SHARD_LIST}" PARENT_SCOPE)
endfunction()
