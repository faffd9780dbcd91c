mobmind_test(client SOURCES load_test.cpp session_test.cpp ../frozen/v1_api.cpp
             LIBRARIES mobmind_client_sample)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME client.program COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/program_test.py)
set_tests_properties(client.program PROPERTIES TIMEOUT 300 ENVIRONMENT
                     "MOBMIND=$<TARGET_FILE:mobmind>;MOBMIND_CLIENT=$<TARGET_FILE:mobmind-client>")
