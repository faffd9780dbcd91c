mobmind_test(client SOURCES client_test.cpp load_test.cpp session_test.cpp
             LIBRARIES mobmind_client_sample mobmind_net mobmind_test_certificate)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME client.program COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/program_test.py)
set_tests_properties(client.program PROPERTIES TIMEOUT 300 ENVIRONMENT
                     "MOBMIND=$<TARGET_FILE:mobmind>;MOBMIND_CLIENT=$<TARGET_FILE:mobmind-client>")
