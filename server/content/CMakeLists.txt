find_package(tomlplusplus REQUIRED)

# What runs once as a file is read gains nothing from the optimiser's time.
set(tables document.cpp expectation_reader.cpp level_keys.cpp placement_keys.cpp reference.cpp
           rule_keys.cpp rules_reader.cpp script.cpp)
set_source_files_properties(${tables} PROPERTIES COMPILE_OPTIONS -Og)

mobmind_library(content ${tables} fields.cpp footing.cpp json.cpp json_lines.cpp keys.cpp
                level_advice.cpp level_cache.cpp markers.cpp matching.cpp node.cpp placements.cpp
                playback.cpp scenario.cpp toml_file.cpp toml_guard.cpp vocabulary.cpp
                world_loader.cpp)
target_link_libraries(mobmind_content PUBLIC mobmind_sim mobmind_geometry
                                      PRIVATE tomlplusplus::tomlplusplus)
