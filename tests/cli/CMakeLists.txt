add_test(NAME cli.offline_commands
         COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/offline_commands_test.py)
set_tests_properties(cli.offline_commands PROPERTIES ENVIRONMENT MOBMIND=$<TARGET_FILE:mobmind>
                                                     TIMEOUT 300)

function(mobmind_world_test prefix world)
  get_filename_component(name ${world} NAME_WE)
  add_test(NAME ${prefix}.${name} COMMAND mobmind test --no-cache ${world})
endfunction()

file(GLOB scenarios CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/scenarios/*/*.toml)
list(FILTER scenarios EXCLUDE REGEX /scenarios/shared/)
foreach(scenario IN LISTS scenarios)
  mobmind_world_test(scenario ${scenario})
endforeach()
foreach(name IN ITEMS demo stealth swarm boss wildlife)
  mobmind_world_test(world ${PROJECT_SOURCE_DIR}/worlds/${name}.toml)
endforeach()

add_test(NAME cli.real_levels COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/real_levels_test.py)
set_tests_properties(cli.real_levels PROPERTIES ENVIRONMENT MOBMIND=$<TARGET_FILE:mobmind>
                                                SKIP_REGULAR_EXPRESSION "OK \\(skipped" TIMEOUT 600)
