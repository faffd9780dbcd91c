# The Python client with its generated code. Debian's FlatBuffers runtime is for the system's Python.
find_program(MOBMIND_PYTHON python3 HINTS /usr/bin REQUIRED)
set(protocol ${PROJECT_SOURCE_DIR}/protocol)
set(client ${PROJECT_BINARY_DIR}/tests/python)
file(GLOB client_sources ${protocol}/python/mobmind/*.py ${protocol}/codegen/*.py
     ${protocol}/schema/*.fbs)
list(FILTER client_sources EXCLUDE REGEX "/(messages|_state)\\.py$")
add_custom_command(
  OUTPUT ${client}/stamp
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${protocol}/python/mobmind ${client}/mobmind
  COMMAND ${MOBMIND_PYTHON} -B ${protocol}/codegen/generate.py python ${client}/mobmind
  COMMAND ${CMAKE_COMMAND} -E touch ${client}/stamp
  DEPENDS ${client_sources})
add_custom_target(python_client ALL DEPENDS ${client}/stamp)

set(environment MOBMIND=$<TARGET_FILE:mobmind>
                PYTHONPATH=${client}:${PROJECT_SOURCE_DIR}/tests/support)
foreach(name damage kills recovery replay samples)
  add_test(NAME store.${name} COMMAND ${MOBMIND_PYTHON} -B
                                      ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py)
  set_tests_properties(store.${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 600)
endforeach()

add_custom_target(
  hundred-kills
  COMMAND ${CMAKE_COMMAND} -E env ${environment} KILLS=100 MOST_LOSS=1 ${MOBMIND_PYTHON} -B
          ${CMAKE_CURRENT_SOURCE_DIR}/kills_test.py
  DEPENDS mobmind python_client
  USES_TERMINAL)
