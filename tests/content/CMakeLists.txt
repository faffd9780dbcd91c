mobmind_test(content SOURCES bad_input_test.cpp loading_test.cpp reference_test.cpp scenario_test.cpp
             LIBRARIES mobmind_content)
