# Tables and their files, apart from the rest because the step that embeds them needs them first.
add_library(switchblas_tables STATIC model_constants.cpp table.cpp table_reader.cpp table_writer.cpp)
target_link_libraries(switchblas_tables PUBLIC switchblas_core PRIVATE nlohmann_json::nlohmann_json)

add_executable(switchblas_embed_tables embed_tables.cpp)
target_link_libraries(switchblas_embed_tables PRIVATE switchblas_tables)
set_target_properties(switchblas_embed_tables PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

file(GLOB tables CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tuning_tables/*.json)
list(FILTER tables EXCLUDE REGEX "\\.schema\\.json$")
add_custom_command(OUTPUT shipped_tables.cpp
  COMMAND switchblas_embed_tables shipped_tables.cpp ${tables}
  DEPENDS switchblas_embed_tables ${tables}
  COMMENT "Embedding the tuning tables" VERBATIM)

add_library(switchblas_heuristics STATIC
  bound_table.cpp cost_model.cpp decide.cpp handicap.cpp neighbours.cpp pass_times.cpp plan_search.cpp ranker.cpp
  repertoire.cpp selector.cpp residue_times.cpp scratch_advice.cpp side_by_side.cpp
  sum_order.cpp tally.cpp ${CMAKE_CURRENT_BINARY_DIR}/shipped_tables.cpp)
target_link_libraries(switchblas_heuristics PUBLIC switchblas_methods switchblas_tables)
