include(${PROJECT_SOURCE_DIR}/cmake/KernelFamily.cmake)
include(${PROJECT_SOURCE_DIR}/cmake/WgmmaWidths.cmake)

switchblas_expand_wgmma_widths(ptx/wgmma_width.cuh.in wgmma_widths.inc)
include_directories(${CMAKE_CURRENT_BINARY_DIR})

add_library(switchblas_kernels STATIC
  catalogue.cpp parts/launch.cpp tma/tensor_maps.cpp tma/tile_counters.cpp wgmma/host.cpp
  wgmma/shortcut.cpp thin/launch.cpp trsm/launch.cpp)
target_link_libraries(switchblas_kernels PUBLIC switchblas_core CUDA::cudart_static)
set_target_properties(switchblas_kernels PROPERTIES LINKER_LANGUAGE CXX)

set(portable 80-real 90-real 80-virtual)
set(hopper 90a-real)

# The catalogue.
switchblas_add_family(general SHARDS 1 ARCHITECTURES ${portable} CONFIGS general/config.hpp)
switchblas_add_family(simt SHARDS 2 ARCHITECTURES ${portable} CONFIGS simt/config.hpp)
switchblas_add_family(mma SHARDS 8 ARCHITECTURES ${portable} CONFIGS mma/config.hpp)
switchblas_add_family(mma_pair SHARDS 1 ARCHITECTURES ${portable} CONFIGS mma_pair/config.hpp)
switchblas_add_family(tiny SHARDS 1 ARCHITECTURES ${portable} CONFIGS tiny/config.hpp)
switchblas_add_family(gemv SHARDS 2 ARCHITECTURES ${portable} CONFIGS gemv/config.hpp)
switchblas_add_family(thin SHARDS 1 ARCHITECTURES ${portable} CONFIGS thin/config.hpp)
switchblas_add_family(trsm SHARDS 1 ARCHITECTURES ${portable} CONFIGS trsm/config.hpp)
switchblas_add_family(wgmma SHARDS 16 ARCHITECTURES ${hopper}
  CONFIGS wgmma/configs.hpp wgmma/host.cpp)
switchblas_add_family(dmma SHARDS 2 ARCHITECTURES ${hopper} CONFIGS dmma/config.hpp)
switchblas_add_family(fp8_modes SHARDS 2 ARCHITECTURES ${hopper}
  CONFIGS fp8_modes/configs.hpp wgmma/host.cpp)
switchblas_add_family(f16_pair SHARDS 2 ARCHITECTURES ${hopper}
  CONFIGS f16_pair/configs.hpp wgmma/host.cpp)
switchblas_add_family(grouped SHARDS 1 ARCHITECTURES ${hopper})
if(NOT TARGET switchblas_grouped_0)
  target_compile_definitions(switchblas_kernels INTERFACE SWITCHBLAS_WITHOUT_GROUPED)
endif()

switchblas_add_family(residues SHARDS 1 ARCHITECTURES ${hopper})
if(NOT TARGET switchblas_residues_0)
  target_sources(switchblas_kernels PRIVATE residues/absent.cpp)
endif()

file(CONFIGURE OUTPUT shards.inc
  CONTENT "${SWITCHBLAS_SHARD_LIST}SWITCHBLAS_EACH_SHARD(appendComplex)\n")

# The passes that run before and after a kernel of any family.
switchblas_narrow_architectures(portable)
switchblas_add_device_code(switchblas_reduce passes/reduce.cu ${portable})
switchblas_add_device_code(switchblas_repack passes/repack.cu ${portable})
switchblas_add_device_code(switchblas_pack f16_pair/pack.cu ${portable})
switchblas_add_device_code(switchblas_loaded_code loaded_code.cu ${portable})
switchblas_add_device_code(switchblas_compare passes/compare.cu ${portable})

switchblas_add_device_code(switchblas_symmetric
  "symmetric/finish.cu;symmetric/listed_grams.cu;symmetric/transpose.cu" ${portable})

# Complex products, around the real kernels.
switchblas_add_device_code(switchblas_complex
  "complex/direct.cu;complex/expand.cu;complex/symmetrise.cu" ${portable})
