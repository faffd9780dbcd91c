find_package(tomlplusplus REQUIRED)

mobmind_library(content)
# What runs once as a file is read gains nothing from the optimiser's time.
mobmind_group(mobmind_content tables document.cpp expectation_reader.cpp level_keys.cpp
              placement_keys.cpp reference.cpp rule_keys.cpp rules_reader.cpp script.cpp
              OPTIONS -Og)
mobmind_group(mobmind_content loading footing.cpp hashes.cpp keys.cpp level_advice.cpp
              level_cache.cpp markers.cpp node.cpp placements.cpp toml_file.cpp toml_guard.cpp
              world_loader.cpp OPTIONS -O1)
mobmind_group(mobmind_content playing fields.cpp json.cpp json_lines.cpp matching.cpp playback.cpp
              scenario.cpp vocabulary.cpp OPTIONS -O1)
target_link_libraries(mobmind_content PUBLIC mobmind_sim mobmind_geometry
                                      PRIVATE tomlplusplus::tomlplusplus ${XXHASH_LIBRARY})
target_include_directories(mobmind_content SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
