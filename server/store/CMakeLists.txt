find_library(ZSTD_LIBRARY zstd REQUIRED)

mobmind_library(store)
mobmind_group(mobmind_store writing format.cpp writer.cpp OPTIONS -O1)
mobmind_group(mobmind_store files fingerprint.cpp folder.cpp fork.cpp recording_reader.cpp SELDOM)
target_compile_definitions(mobmind_store PRIVATE MOBMIND_VERSION="${PROJECT_VERSION}")
target_include_directories(mobmind_store SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(mobmind_store PUBLIC mobmind_content
                      PRIVATE ${XXHASH_LIBRARY} ${ZSTD_LIBRARY})
