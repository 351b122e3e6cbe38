# switchblas_add_family(<folder> SHARDS <count> ARCHITECTURES <list> [CONFIGS <header> [<sources>]])
# compiles <folder>/family.cu once per shard, each time with its share of the configurations in
# <header>. <sources> define what the header only declares.
set(SWITCHBLAS_FAMILIES "" CACHE STRING "Kernel families to build; empty means all")
set(SWITCHBLAS_ONLY_SM "" CACHE STRING "Build for this SM version alone, such as 90; empty means all")
option(SWITCHBLAS_JITTER "Delay warps at random around barriers, to test the kernels; slow" OFF)
set(SWITCHBLAS_PRECOMPILE_SMS "" CACHE STRING
  "Later SM versions, such as 100;120, that get machine code and so do not wait for the JIT")

# The kernels are fitted to the registers that this ptxas gives them. Another one only reports losses.
string(REGEX MATCH "^13\\.0\\." has_fitted_ptxas ${CMAKE_CUDA_COMPILER_VERSION})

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
  target_compile_options(${target} PRIVATE -Xfatbin=-compress-all)
  set_target_properties(${target} PROPERTIES CUDA_ARCHITECTURES "${ARGN}")
  if(SWITCHBLAS_SMALL_CODE)
    target_compile_options(${target} PRIVATE --compress-mode=size)
  endif()
  if("80-virtual" IN_LIST ARGN)
    # From the PTX that the JIT would take, because the host code expects sm_80's kernels there.
    foreach(sm ${SWITCHBLAS_PRECOMPILE_SMS})
      target_compile_options(${target} PRIVATE --generate-code=arch=compute_80,code=sm_${sm})
    endforeach()
  endif()
  set(report_losses -Xptxas=--warn-on-spills,--warn-on-local-memory-usage)
  if(SWITCHBLAS_JITTER)
    target_compile_definitions(${target} PRIVATE SWITCHBLAS_JITTER)
  elseif(NOT has_fitted_ptxas OR SWITCHBLAS_PRECOMPILE_SMS)
    target_compile_options(${target} PRIVATE ${report_losses})
  elseif(NOT CMAKE_BUILD_TYPE STREQUAL Debug)
    # What costs speed fails the build. A Debug build's timeouts on barriers make some kernels spill.
    target_compile_options(${target} PRIVATE ${report_losses})
    # Unquoted, so that a machine without ccache gets no empty word in the command.
    set(launcher ${PROJECT_SOURCE_DIR}/cmake/strict-nvcc ${CMAKE_CUDA_COMPILER_LAUNCHER})
    set_target_properties(${target} PROPERTIES CUDA_COMPILER_LAUNCHER "${launcher}")
  endif()
  target_sources(switchblas_kernels PRIVATE $<TARGET_OBJECTS:${target}>)
endfunction()

# Adds the target switchblas_<family>_kernels, which writes <family>_kernels.inc for family.cu.
function(switchblas_list_kernels family shards header)
  set(lister switchblas_list_${family})
  add_executable(${lister} parts/list_kernels.cpp ${ARGN})
  target_link_libraries(${lister} PRIVATE switchblas_core)
  target_compile_definitions(${lister} PRIVATE
    SWITCHBLAS_FAMILY=${family} SWITCHBLAS_CONFIGS="kernels/${header}")
  set_target_properties(${lister} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  # An unchanged list keeps its date, or any change to the core would compile every kernel again.
  set(list ${family}_kernels.inc)
  add_custom_command(OUTPUT ${list}
    COMMAND ${lister} ${family} ${shards} ${list}.new
    COMMAND ${CMAKE_COMMAND} -E copy_if_different ${list}.new ${list}
    DEPENDS ${lister} COMMENT "Listing the ${family} kernels" VERBATIM)
  add_custom_target(switchblas_${family}_kernels DEPENDS ${list})
endfunction()

function(switchblas_add_family family)
  cmake_parse_arguments(arg "" SHARDS "ARCHITECTURES;CONFIGS" ${ARGN})
  switchblas_narrow_architectures(arg_ARCHITECTURES)
  if(NOT arg_ARCHITECTURES OR (SWITCHBLAS_FAMILIES AND NOT family IN_LIST SWITCHBLAS_FAMILIES))
    return()
  endif()
  if(arg_CONFIGS)
    switchblas_list_kernels(${family} ${arg_SHARDS} ${arg_CONFIGS})
  endif()
  math(EXPR last "${arg_SHARDS} - 1")
  foreach(shard RANGE ${last})
    set(target switchblas_${family}_${shard})
    switchblas_add_device_code(${target} ${family}/family.cu ${arg_ARCHITECTURES})
    target_compile_definitions(${target} PRIVATE SWITCHBLAS_SHARD=${shard}
      SWITCHBLAS_APPEND_SHARD=append_${family}_${shard})
    if(arg_CONFIGS)
      add_dependencies(${target} switchblas_${family}_kernels)
    endif()
    string(APPEND SWITCHBLAS_SHARD_LIST "SWITCHBLAS_EACH_SHARD(append_${family}_${shard})\n")
  endforeach()
  set(SWITCHBLAS_SHARD_LIST "${SWITCHBLAS_SHARD_LIST}" PARENT_SCOPE)
endfunction()
