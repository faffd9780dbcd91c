# These play a game's backend against a real server, through the Python library.
set(environment
    MOBMIND=$<TARGET_FILE:mobmind> MOBMIND_CLIENT=$<TARGET_FILE:mobmind-client>
    PYTHONPATH=${PROJECT_BINARY_DIR}/tests/python:${PROJECT_SOURCE_DIR}/tests/support:${PROJECT_SOURCE_DIR}/tests/store
)
foreach(name instances operations outcomes own_mobs players)
  add_test(NAME backend.${name} COMMAND ${MOBMIND_PYTHON} -B
                                        ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py)
  set_tests_properties(backend.${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 600)
endforeach()

add_custom_target(
  loot-soak
  COMMAND ${CMAKE_COMMAND} -E env ${environment} KILLS=50 ${MOBMIND_PYTHON} -B
          ${CMAKE_CURRENT_SOURCE_DIR}/outcomes_test.py Kills
  COMMAND ${CMAKE_COMMAND} -E env ${environment} FAILOVERS=10 ${MOBMIND_PYTHON} -B
          ${PROJECT_SOURCE_DIR}/tests/cluster/loot_test.py Failovers
  DEPENDS mobmind python_client
  USES_TERMINAL)
