mobmind_test(content SOURCES advice_test.cpp bad_input_test.cpp loading_test.cpp reference_test.cpp
                             scenario_test.cpp
             LIBRARIES mobmind_content)

add_test(NAME content.json_schema COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/json_schema_test.py)
set_tests_properties(content.json_schema PROPERTIES TIMEOUT 300)
