find_package(nlohmann_json REQUIRED)
find_package(tomlplusplus REQUIRED)

mobmind_library(content)
# What runs once as a file is read needs only light optimisation.
mobmind_group(mobmind_content tables schema/document.cpp scenarios/expectation_reader.cpp
              schema/level_keys.cpp schema/placement_keys.cpp schema/reference.cpp
              schema/rule_keys.cpp loading/rules_reader.cpp schema/script.cpp OPTIONS -O1)
mobmind_group(mobmind_content loading loading/ground_checks.cpp loading/hashes.cpp schema/keys.cpp
              loading/level_advice.cpp loading/level_cache.cpp loading/markers.cpp
              loading/placements.cpp toml/toml_file.cpp toml/toml_guard.cpp loading/world_loader.cpp
              OPTIONS -O1)
mobmind_group(mobmind_content playing schema/fields.cpp json/json.cpp json/json_lines.cpp
              scenarios/matching.cpp scenarios/playback.cpp scenarios/scenario.cpp
              schema/vocabulary.cpp OPTIONS -O1)
mobmind_group(mobmind_content reactions schema/action_reader.cpp schema/reaction_keys.cpp OPTIONS -O1)
mobmind_group(mobmind_content checks checks/advice.cpp checks/condition_advice.cpp
              checks/fixture_names.cpp checks/in_play.cpp checks/name_advice.cpp
              checks/script_advice.cpp checks/value_advice.cpp loading/archetype_tables.cpp SELDOM)
# Only a test runs this.
mobmind_group(mobmind_content json_schema schema/json_schema.cpp OPTIONS -O0)
target_link_libraries(mobmind_content PUBLIC mobmind_sim mobmind_geometry
                                      PRIVATE nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus
                                              ${XXHASH_LIBRARY})
target_include_directories(mobmind_content SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
