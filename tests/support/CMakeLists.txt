add_library(mobmind_test_support STATIC files.cpp)
target_include_directories(mobmind_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(mobmind_test_support PRIVATE MOBMIND_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                                        MOBMIND_BIN_DIR="${PROJECT_BINARY_DIR}/bin")
