mobmind_test(core SOURCES core_test.cpp LIBRARIES mobmind_core)
