mobmind_test(network SOURCES bad_days_test.cpp guard_test.cpp host_test.cpp replica_test.cpp
             rig.cpp schema_test.cpp
             thin_test.cpp LIBRARIES mobmind_runtime mobmind_client)

add_test(NAME network.schema_conforms_to_version_1
         COMMAND ${FLATC} --conform ${CMAKE_CURRENT_SOURCE_DIR}/frozen/v1.fbs
                 ${PROJECT_SOURCE_DIR}/protocol/schema/mobmind.fbs)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME network.serve COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/serve_test.py)
set_tests_properties(network.serve PROPERTIES TIMEOUT 300 ENVIRONMENT
                     "MOBMIND=$<TARGET_FILE:mobmind>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support")

# A measurement and not a test: docs/performance.md says how to run it.
add_executable(mobmind-instances EXCLUDE_FROM_ALL instances.cpp)
target_link_libraries(mobmind-instances PRIVATE mobmind_runtime mobmind_client mobmind_test_support)
