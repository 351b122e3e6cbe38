# switchblas_move_cudart_tls(<target>) links a shared library with a copy of the static CUDA runtime
# whose thread-local variable lives on the heap; src/api/cudart_tls.c says why. Only symbols change.
# A runtime that is not built as expected is linked as it is.
function(switchblas_move_cudart_tls target)
  get_target_property(original CUDA::cudart_static IMPORTED_LOCATION)
  execute_process(COMMAND ${CMAKE_READELF} --wide --symbols --relocs --sections ${original}
    OUTPUT_VARIABLE listing)
  string(REGEX MATCHALL "0+ +4096 TLS +LOCAL[^\n]*| TLS +[A-Z][^\n]*" variables "${listing}")
  string(REGEX MATCHALL "R_[A-Z0-9_]*(TLS|TPOFF)[A-Z0-9_]*| \\.tdata " accesses "${listing}")
  list(REMOVE_ITEM accesses R_X86_64_TLSLD R_X86_64_DTPOFF32)
  if(accesses OR NOT variables MATCHES "^0+ +(4096) TLS [^;]* ([a-z0-9_]+)$")
    message(WARNING "The CUDA runtime keeps its thread-local storage. Under a preload, threads "
      "need about 8 KiB more of stack.")
    return()
  endif()

  set(copy ${CMAKE_CURRENT_BINARY_DIR}/libcudart_heap_tls.a)
  add_custom_command(OUTPUT ${copy}
    COMMAND ${CMAKE_OBJCOPY} --redefine-sym __tls_get_addr=findCudartTls
      --redefine-sym ${CMAKE_MATCH_2}=standInForCudartTls --globalize-symbol standInForCudartTls
      ${original} ${copy}
    COMMAND ${CMAKE_OBJCOPY} --weaken-symbol standInForCudartTls ${copy}
    DEPENDS ${original} VERBATIM)
  target_sources(${target} PRIVATE ${copy} ${PROJECT_SOURCE_DIR}/src/api/cudart_tls.c)
  target_compile_definitions(${target} PRIVATE SWITCHBLAS_CUDART_TLS_BYTES=${CMAKE_MATCH_1})
  # Whole and first, so that nothing is taken from the original. Nothing then refers to the old
  # variable, and its section is collected.
  target_link_options(${target} PRIVATE LINKER:--gc-sections,--whole-archive,${copy},--no-whole-archive)
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${copy})
endfunction()
